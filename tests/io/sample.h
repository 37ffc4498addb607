/* Files as other codes write them, made without the library. They also seed the fuzzers. */
#ifndef TESTS_IO_SAMPLE_H
#define TESTS_IO_SAMPLE_H

#include "dwf/io.h"
#include "io/field.h"

typedef struct blob {
    char *bytes;
    size_t size;
    size_t data_offset, data_bytes; /* of the links */
} blob;

/* Text holds placeholders such as {x}, {plaquette} and {suma}; sample.c has the list.
 * A LIME record without text holds the links. */
typedef struct lime_record {
    const char *type, *text;
} lime_record;

/* How a file is made, which is also what reading it must report. */
typedef struct sample {
    const char *name;
    dwf_file_format format;
    dwf_precision precision;
    dwf_checksum_kind checksum;
    uint32_t milc_magic;
    bool little_endian, two_rows, eight_parameters, has_plaquette, has_site_list;
    const char *text; /* a NERSC header, or the .info file of a MILC file */
    lime_record records[12];
} sample;

extern const sample samples[];
extern const int sample_count;
const sample *sample_named(const char *name);

blob sample_file(const sample *how, const field *links);

/* The sample's text, with its placeholders filled in. */
blob sample_text(const sample *how, const field *links);

bool blob_save(const blob *file, const char *path);

#endif
