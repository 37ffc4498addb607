/* Sources for propagators, and their smearing (docs/sources.md). */
#ifndef DWF_SOURCE_H
#define DWF_SOURCE_H

#include "dwf/hop.h"

enum { DWF_MAX_SMEARING_STEPS = 100000 };

/* Each sets a whole 4D field (Ls = 1) to zero but for one spin and colour. That is 1 at the global
 * site `x`; or +1 or -1 at each site of time slice `t`, with signs that depend on the seed and the
 * site alone, so that the 12 columns of a propagator share them. */
DWF_API dwf_status dwf_source_point(dwf_fermion *source, const int x[4], int spin, int colour);
DWF_API dwf_status dwf_source_z2_wall(dwf_fermion *source, int t, int spin, int colour,
                                      uint64_t seed);

/* field = (1 + width^2 / (4 steps) L)^steps field, on each s of a whole field. L is the covariant
 * Laplacian in x, y and z, with the boundary's phases. On unit links a point becomes about
 * exp(-r^2 / width^2). Fewer than 1.5 width^2 steps would diverge, and are refused; 0 steps means
 * 3 width^2, rounded up. */
DWF_API dwf_status dwf_smear_gaussian(dwf_fermion *field, const dwf_gauge *gauge,
                                      dwf_boundary boundary, double width, int steps);

#endif
