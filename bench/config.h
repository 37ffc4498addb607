/* What one measurement times, and on what. */
#ifndef BENCH_CONFIG_H
#define BENCH_CONFIG_H

#include "dwf/dwf.h"

struct bench_op;

typedef struct bench_config {
    const struct bench_op *op;
    dwf_lattice_params lattice; /* its `ls` is the fields' */
    dwf_precision precision;
    const char *gauge_file; /* NULL: built-in links */
    double seconds;         /* to keep sampling for */
    bool adjoint, zmobius;
    double mass, m5, b, c, tolerance;
    int shifts;
} bench_config;

#endif
