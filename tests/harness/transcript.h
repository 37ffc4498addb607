/* The exact results of a fixed round of calls, to be compared between ways of running it. */
#ifndef HARNESS_TRANSCRIPT_H
#define HARNESS_TRANSCRIPT_H

#include "harness/rig.h"

typedef struct transcript transcript;

/* Hops, operators, algebra and sums in `precision`; and each kind of solve, in the precision mode
 * that iterates in it, for at most `iterations` (0: until it converges). */
transcript *record(const rig *r, dwf_precision precision, int iterations);

void check_same_transcript(const transcript *got, const transcript *want);

/* Collective over params.comm. Its first rank makes the same calls on a lattice of its own, and
 * every rank compares with those. Returns what the shared lattice came to be. */
dwf_lattice_info check_same_as_one_process(const ref_operator *problem, dwf_lattice_params params,
                                           dwf_precision precision, int iterations);

#endif
