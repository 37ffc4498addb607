/* Your own kernel, written as if there were one process (docs/stencils.md). */
#ifndef DWF_STENCIL_H
#define DWF_STENCIL_H

#include "dwf/field.h"
#include "dwf/sum.h"

enum {
    DWF_MAX_STENCIL_FIELDS = 32,    /* inputs; and outputs */
    DWF_MAX_STENCIL_OFFSETS = 1024, /* of all inputs together */
    DWF_MAX_STENCIL_SUMS = 512
};

typedef struct dwf_strided {
    char *first;
    size_t stride;
} dwf_strided;

/* `count` sites along x. Site i has the global coordinates x[0] + i step, x[1], x[2], x[3].
 * Where runs begin and end depends on the ranks, so treat each site on its own. */
typedef struct dwf_site_run {
    int count, step;
    int x[4];
    dwf_sum *sums; /* this thread's own; add to them site by site */
    const dwf_strided *const *inputs;
    const dwf_strided *outputs;
} dwf_site_run;

/* The value of an input at site i of the run plus that input's offset number `offset`. */
static inline const void *dwf_run_in(const dwf_site_run *run, int input, int offset, int i)
{
    return run->inputs[input][offset].first + (size_t)i * run->inputs[input][offset].stride;
}

/* The value of an output at site i of the run. It may be read too. */
static inline void *dwf_run_out(const dwf_site_run *run, int output, int i)
{
    return run->outputs[output].first + (size_t)i * run->outputs[output].stride;
}

/* Called from the lattice's OpenMP threads at once. */
typedef void (*dwf_stencil_kernel)(const dwf_site_run *run, void *user);

typedef struct dwf_stencil_input {
    size_t site_bytes;
    int offset_count;
    const int (*offsets)[4]; /* of any length and direction; the lattice is periodic */
} dwf_stencil_input;

typedef enum dwf_stencil_sites {
    DWF_ON_ALL_SITES,
    DWF_ON_EVEN_SITES,
    DWF_ON_ODD_SITES
} dwf_stencil_sites;

/* The same on every rank. Nothing that it points to is needed after dwf_stencil_create. */
typedef struct dwf_stencil_params {
    dwf_stencil_kernel kernel;
    const dwf_stencil_input *inputs;
    int input_count, output_count, sum_count;
    dwf_stencil_sites sites; /* where the kernel runs */
    uint64_t reserved[8];
} dwf_stencil_params;

typedef struct dwf_stencil dwf_stencil;

DWF_API dwf_status dwf_stencil_create(dwf_stencil **stencil, dwf_lattice *lattice,
                                      const dwf_stencil_params *params);
DWF_API void dwf_stencil_destroy(dwf_stencil *stencil);

/* Runs the kernel once on each site, and sets `sums` to the exact totals over all ranks. An input
 * that is the same field as in the last call, and has not changed, is not sent again.
 * An output may be an input too only if no site that is written is read from another site. */
DWF_API dwf_status dwf_stencil_apply(dwf_stencil *stencil, dwf_field *const *outputs,
                                     const dwf_field *const *inputs, void *user, double *sums);

/* What passes between this rank and another when every input has changed. */
typedef struct dwf_stencil_peer {
    int rank;
    int64_t sent_sites, sent_bytes, received_sites, received_bytes;
} dwf_stencil_peer;

/* Points `peers` at the plan's list, in rank order, and returns its length. */
DWF_API int dwf_stencil_peers(const dwf_stencil *stencil, const dwf_stencil_peer **peers);

/* This rank's messages as lines of text. Writes and returns what snprintf would. */
DWF_API size_t dwf_stencil_describe(const dwf_stencil *stencil, char *text, size_t size);

#endif
