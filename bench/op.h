/* The operations that can be timed. A new one is a bench_op and a line in the list of op.c. */
#ifndef BENCH_OP_H
#define BENCH_OP_H

#include "run.h"
#include "timing.h"

typedef struct bench_op {
    const char *name, *summary;
    /* Makes what the calls need. Not timed. */
    void (*prepare)(bench_run *run);
    /* Either `call`, which is timed in batches, or `sample`, which times itself. */
    void (*call)(bench_run *run);
    bench_sample (*sample)(bench_run *run);
    /* Optional: a plain copy of the same data, timed in turn with `call`. */
    void (*copy)(bench_run *run);
    /* How far the result of the last call is from the right one. */
    bench_verdict (*check)(bench_run *run);
    int hops;             /* in a call, where that is fixed */
    bool runs_once;       /* a second sample would find the set-up already done */
    bool mixed_precision; /* whatever the config's is */
} bench_op;

extern const bench_op op_hop, op_links, op_schur, op_cg, op_multishift, op_solve, op_twisted,
    op_import, op_export, op_axpy, op_norm, op_dot, op_convert;

/* Ends with NULL. */
extern const bench_op *const all_ops[];

#endif
