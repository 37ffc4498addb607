/* Samples of an operation's time, on which all ranks agree. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "run.h"

typedef struct bench_sample {
    double seconds;        /* of all `calls`, on this rank */
    double calls;          /* what the reported time is per */
    double iterations;     /* what the reported traffic is per; 0 for the same */
    dwf_counters counters; /* this rank's, over all `calls` */
} bench_sample;

typedef struct bench_timing {
    bench_sample median; /* with the slowest rank's seconds */
    double copy_seconds; /* per call of the op's `copy`, or 0 */
    int samples;
} bench_timing;

/* Waits for all ranks, resets the counters and returns the time. */
double start_sample(const bench_run *run);
bench_sample end_sample(const bench_run *run, double start, double calls);

/* Samples the prepared op for the config's seconds. */
bench_timing time_op(bench_run *run);

double max_over_ranks(dwf_comm *comm, double mine);
double sum_over_ranks(dwf_comm *comm, double mine);

#endif
