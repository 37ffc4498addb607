/* Writing a file so that it appears whole or not at all. */
#ifndef DWF_IO_OUTPUT_H
#define DWF_IO_OUTPUT_H

#include "io/payload.h"

typedef struct dwf_output dwf_output;

/* Prints what comes before the data, and what comes after. It runs on rank 0, in the C locale,
 * before and after the checksum is known: the length of `head` must not depend on that. */
typedef void (*dwf_framing)(const dwf_output *output, FILE *head, FILE *tail);

struct dwf_output {
    const char *path;
    bool overwrite;
    dwf_header header; /* what the file will say. Its size and checksum words get filled in. */
    const char *text;  /* of a propagator */
    dwf_framing frame;
    void (*fetch)(const void *context, int64_t site, double *values);
    const void *context;
};

/* Collective. */
dwf_status dwf_output_write(dwf_output *output, const dwf_lattice *lattice);

void dwf_frame_nersc(const dwf_output *output, FILE *head, FILE *tail);
void dwf_frame_ildg(const dwf_output *output, FILE *head, FILE *tail);
void dwf_frame_propagator(const dwf_output *output, FILE *head, FILE *tail);

#endif
