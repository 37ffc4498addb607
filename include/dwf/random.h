/* Random numbers that belong to a global site, and so are the same on any ranks and threads. */
#ifndef DWF_RANDOM_H
#define DWF_RANDOM_H

#include "dwf/lattice.h"

/* The first `count` numbers, uniform in (0, 1), that Philox4x64-10 gives for this seed, stream and
 * site `x`, which may be on any rank. None of them is one that the heatbath or a source uses.
 * Any thread may call it. */
DWF_API void dwf_random_uniform(const dwf_lattice *lattice, uint64_t seed, uint64_t stream,
                                const int x[4], int count, double *values);

#endif
