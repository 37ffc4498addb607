/* One measurement, as the JSON object that docs/benchmark.md describes. */
#ifndef BENCH_RESULT_H
#define BENCH_RESULT_H

#include <jansson.h>

#include "config.h"

enum { HOP_FLOPS = 1320 }; /* per 5D site written */

/* Sets up, times and checks the config's op, and gives up if its result is wrong. Collective. */
json_t *measure(const bench_config *config);

/* Adds the hardware's peaks for the result's instruction set, precision and threads, and the shares
 * of them that it reached. The object `known` keeps the peaks for later calls. Collective. */
void add_peaks(json_t *result, const bench_config *config, json_t *known);

/* A member, or 0 if there is none. */
double get_number(const json_t *object, const char *key);

/* A value that is not finite leaves the member out. */
void set_number(json_t *object, const char *key, double value);

/* "16x16x16x32" */
json_t *extents_text(const int extents[4]);

#endif
