/* What a file's header says, and one parser for each family of formats. Parsers run on rank 0. */
#ifndef DWF_IO_HEADER_H
#define DWF_IO_HEADER_H

#include "dwf/io.h"
#include "io/file.h"
#include "io/text.h"

enum {
    DWF_HEADER_BYTES = 1 << 20, /* the most that is read of a header, or of one text record */
    DWF_ROW_REALS = 24,         /* one row of each of a site's links */
    DWF_GLU_REALS = 32,         /* eight parameters of each */
    DWF_PROPAGATOR_REALS = 288
};

typedef enum dwf_content { DWF_CONTENT_GAUGE, DWF_CONTENT_PROPAGATOR } dwf_content;

typedef struct dwf_header {
    dwf_file_info info;
    int site_reals;
    int64_t data_offset;
    int64_t site_list_offset; /* MILC; 0 for the natural order */
    int64_t user_xml_offset, user_xml_bytes;
    double plaquette_resolution, link_trace_resolution;
    bool values_are_advisory; /* those two come from a source that is known to err */
    bool format_is_a_guess;   /* openQCD, but DDalphaAMG would have the same lattice */
} dwf_header;

typedef struct dwf_input {
    dwf_file file;
    const char *path;
    dwf_content content;
    const int *dims; /* that the caller expects, or NULL */
    dwf_header header;
} dwf_input;

/* Collective. Opens `path` on every rank, and fills in the header. `dims` may be NULL or zeros.
 * The file must be closed whatever the status. */
dwf_status dwf_input_open(dwf_input *input, dwf_comm *comm, const char *path, dwf_content content,
                          const int dims[4]);

/* `start` is the beginning of the file. */
bool dwf_is_nersc(dwf_span start);
bool dwf_is_lime(dwf_span start);
bool dwf_is_milc(dwf_span start);
bool dwf_is_openqcd(dwf_span start);
dwf_status dwf_parse_nersc(dwf_input *input, dwf_span start);
dwf_status dwf_parse_lime(dwf_input *input);
dwf_status dwf_parse_milc(dwf_input *input, dwf_span start);
dwf_status dwf_parse_openqcd(dwf_input *input, dwf_span start);

/* Reads at most DWF_HEADER_BYTES into new memory at text->begin, which dwf_text_free gives back
 * whatever the status. */
dwf_status dwf_text_load(dwf_span *text, const dwf_file *file, int64_t offset, int64_t bytes);
void dwf_text_free(dwf_span text);

/* What follows is for the parsers. `name` is the value's name in the file. */

dwf_status dwf_header_set_extent(dwf_header *header, int mu, int64_t extent);
dwf_status dwf_header_parse_extent(dwf_header *header, int mu, dwf_span text, const char *name);
dwf_status dwf_header_parse_checksum(dwf_header *header, int word, dwf_span text, const char *name);

/* Empty text states nothing. */
dwf_status dwf_header_parse_plaquette(dwf_header *header, dwf_span text, const char *name);
dwf_status dwf_header_parse_link_trace(dwf_header *header, dwf_span text, const char *name);

int64_t dwf_header_sites(const dwf_header *header);

/* The bytes of data that the header implies; INT64_MAX if they are more. */
int64_t dwf_header_data_bytes(const dwf_header *header);

/* For a file that states no precision: the one that `bytes` of data come nearer to. */
void dwf_header_infer_precision(dwf_header *header, int64_t bytes);

/* Refuses unless `bytes` of data are just what the header implies. */
dwf_status dwf_header_check_size(const dwf_header *header, int64_t bytes);

#endif
