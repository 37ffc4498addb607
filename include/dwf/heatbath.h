/* Quenched configurations with the Wilson gauge action (docs/quenched.md). The links come out the
 * same, bit for bit, on any ranks and threads. */
#ifndef DWF_HEATBATH_H
#define DWF_HEATBATH_H

#include "dwf/gauge.h"

/* A hot start: every link from SU(3)'s Haar measure. A new gauge field is a cold start. */
DWF_API dwf_status dwf_gauge_randomize(dwf_gauge *gauge, uint64_t seed);

typedef struct dwf_heatbath dwf_heatbath;

/* Updates `gauge`, whose links must be in SU(3) up to rounding. `beta` is from 0 to 1e6. */
DWF_API dwf_status dwf_heatbath_create(dwf_heatbath **heatbath, dwf_gauge *gauge, double beta,
                                       uint64_t seed);
DWF_API void dwf_heatbath_destroy(dwf_heatbath *heatbath);

/* One heatbath update of every link. `sweep` picks the random numbers, so each sweep of a chain
 * needs its own; the links, the seed and the next number are all that a restart needs. */
DWF_API dwf_status dwf_heatbath_sweep(dwf_heatbath *heatbath, uint64_t sweep);

/* One overrelaxation update of every link. It keeps the action, and uses no random numbers. */
DWF_API dwf_status dwf_heatbath_overrelax(dwf_heatbath *heatbath);

#endif
