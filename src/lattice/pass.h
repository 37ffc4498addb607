/* A sweep on the sites of one parity, made ready for the kernels: the size of its blocks, and what
 * each operation prefetches and streams. */
#ifndef DWF_LATTICE_PASS_H
#define DWF_LATTICE_PASS_H

#include "lattice/sweep.h"
#include "lattice/walk.h"

typedef struct dwf_pass {
    const dwf_sweep *sweep;
    const dwf_walk *walk;
    int parity;
    int64_t block_sites, scratch_bytes;
    /* A field is loaded if it is read before it is written. */
    bool is_read[DWF_SWEEP_FIELDS], is_loaded[DWF_SWEEP_FIELDS], is_written[DWF_SWEEP_FIELDS];
    dwf_hop_plan bulk_plan, boundary_plan;
    dwf_exchange *exchange;
} dwf_pass;

/* An operation, ready to run. */
typedef struct dwf_call {
    dwf_kernel *kernel;
    dwf_task task;
} dwf_call;

/* Of a closed sweep. Collective if that has a hop. */
dwf_status dwf_pass_plan(dwf_pass *pass, const dwf_sweep *sweep, int parity);

/* One call for each operation, on a thread's own scratch, which is aligned like a site. */
void dwf_pass_prepare_calls(const dwf_pass *pass, const dwf_hop_plan *plan, char *scratch,
                            dwf_call *calls);

#endif
