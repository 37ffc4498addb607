/* What a hop prefetches, and when. The walk's reads are replayed against the sizes of the caches,
 * so that any site order and any size of site get just the prefetches that they need. */
#ifndef DWF_LATTICE_FORECAST_H
#define DWF_LATTICE_FORECAST_H

#include "lattice/walk.h"

/* How many steps ahead to prefetch sites of that size from memory. */
int dwf_forecast_distance(int64_t site_bytes);

/* A large site is prefetched from less than a step ahead: the hop follows the forecast this many
 * bytes late. */
int64_t dwf_forecast_lag(int64_t site_bytes);

/* One line for each step of that walk, which is made once and kept. Collective. */
dwf_status dwf_forecast_for(dwf_lattice *lattice, int parity, int64_t site_bytes,
                            const dwf_forecast **forecast);

void dwf_forecasts_destroy(dwf_walk *walk);

#endif
