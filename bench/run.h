/* The lattice, links and fields of one measurement. */
#ifndef BENCH_RUN_H
#define BENCH_RUN_H

#include <jansson.h>

#include "common/fields.h"
#include "config.h"

enum { SOURCE_SEED = 2, PROBE_SEED = 901, SPINOR_REALS = 24, LINK_REALS = 18 };

typedef struct bench_run {
    const bench_config *config;
    dwf_lattice *lattice;
    dwf_lattice_info info;

    /* The op sets those that it needs, and run_close frees them. */
    dwf_gauge *gauge;
    dwf_hop *hop;
    dwf_operator *dirac;
    dwf_twisted *twisted;
    dwf_fermion *in, *out;
    dwf_shift shifts[DWF_MAX_SHIFTS];
    void *host, *host_copy;

    int64_t sites; /* the global 5D sites that figures are per; one parity unless the op says */
    int64_t call_bytes; /* this rank's traffic, for calls that the library does not count */
    int64_t calls;      /* made so far */
    json_t *extras;     /* members that the op adds to the result */

    /* What the last call returned, for the check. */
    dwf_complex value;
    dwf_solve_stats stats[DWF_MAX_SHIFTS];
    double estimated_residual;
} bench_run;

/* The result is right if error <= bound. */
typedef struct bench_verdict {
    double error, bound;
} bench_verdict;

void run_open(bench_run *run, const bench_config *config);
void run_close(bench_run *run);

/* Zero; pseudo-random; and a double-precision copy. The caller destroys them. */
dwf_fermion *new_field(const bench_run *run, dwf_precision precision, dwf_parity parity);
dwf_fermion *new_fixture_field(const bench_run *run, dwf_parity parity, uint64_t seed);
dwf_fermion *new_double_copy(const bench_run *run, const dwf_fermion *field);

/* An array of this rank's, on large pages. Fails on all ranks if it fails on one. */
void *new_array(dwf_comm *comm, size_t bytes);

size_t real_bytes(dwf_precision precision);
double norm(const dwf_fermion *field);

/* |a - b| / |b|. Leaves a - b in a. */
double relative_distance(dwf_fermion *a, const dwf_fermion *b);

/* The verdict on an error that only rounding should have caused. */
bench_verdict within_rounding(dwf_precision precision, double error);

#endif
