/* A check of the hop that shares no arithmetic with the library. */
#ifndef BENCH_PLAIN_HOP_H
#define BENCH_PLAIN_HOP_H

#include "run.h"

/* The relative error of the even field `out` as the periodic H or H^+ of the fixture's source, over
 * some hundreds of sites that are recomputed from the formula and run->gauge. */
double plain_hop_error(const bench_run *run, dwf_mode mode, const dwf_fermion *out);

#endif
