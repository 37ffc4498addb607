/* Reading gauge files for a command. A function that returns an int returns an exit code, and has
 * said why if that is not 0. */
#ifndef TOOL_GAUGE_FILE_H
#define TOOL_GAUGE_FILE_H

#include "record.h"

typedef struct gauge_input {
    int dims[4]; /* zeros: the file's own */
    dwf_read_options read;
} gauge_input;

option_spec lattice_option(gauge_input *input);
option_spec ignore_checks_option(gauge_input *input);

typedef struct gauge_file {
    const char *path;
    dwf_gauge *gauge; /* for the caller to destroy; NULL after a failure */
    dwf_read_report report;
} gauge_file;

/* From the header alone. */
int inspect_gauge_file(dwf_comm *comm, const char *path, const gauge_input *input,
                       dwf_file_info *info);

int load_gauge_file(gauge_file *file, const char *path, const gauge_input *input,
                    const dwf_lattice_params *params);

/* Unit links on a lattice of their own. */
int create_gauge(dwf_gauge **gauge, const int dims[4], const dwf_lattice_params *params);

/* Tells the user of a missing checksum, a failed check, a folded-in sign and the like. */
void note_gauge_quirks(const char *path, const dwf_read_report *report, bool as_stored);

enum { CHECKSUM_TEXT_SIZE = 32 };

/* Such as "nersc 1482da20", or "none". */
const char *checksum_text(const dwf_checksum *checksum, char text[CHECKSUM_TEXT_SIZE]);

/* What identifies the links in a result: all but the path come from the content. */
json_t *record_gauge_file(const gauge_file *file);

#endif
