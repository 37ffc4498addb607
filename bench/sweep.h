/* Measuring variants in turn, so that a drift in the machine's speed touches them all alike. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include <jansson.h>

#include "settings.h"

/* Returns {"sweep", "axes", "rounds", "results"}, which is whole on the first rank. Collective. */
json_t *run_sweep(const bench_settings *settings);

#endif
