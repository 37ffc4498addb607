/* The Dirac operator, and its products put together from unfused blocks to check the fused ones. */
#ifndef BENCH_BLOCKS_H
#define BENCH_BLOCKS_H

#include "run.h"

/* Sets run->dirac, on run->gauge. */
void create_operator(bench_run *run);

/* (Q^+ Q + shift) x as a new double-precision field, with Q the operator's best form, on odd sites.
 */
dwf_fermion *new_normal_product(const bench_run *run, double shift, const dwf_fermion *x);

/* |b - M x| / |b| on whole double-precision fields. To save memory it overwrites b. */
double consume_residual(const bench_run *run, const dwf_fermion *x, dwf_fermion *b);

#endif
