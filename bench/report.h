/* Results as tables, for people. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <jansson.h>

void print_results(const json_t *results);

/* Takes either object of prediction.h. */
void print_model(json_t *model);

#endif
