/* Runs dwf-bench and reads what it prints. */
#ifndef TESTS_BENCH_RUNNER_H
#define TESTS_BENCH_RUNNER_H

#include "common/program.h"
#include "result.h"
#include "support/shell.h"

/* `launcher` goes before the program, and may be "". Sampling is cut as short as it can be. */
outcome run_bench(const char *launcher, const char *options);

/* Adds --json, and asserts that the program succeeds and prints just one object. */
json_t *bench_json(const char *launcher, const char *options);

void assert_member(const json_t *object, const char *key, const char *text);
void assert_close(double value, double expected);

/* Asserts that a sweep has `count` results, and returns one. */
const json_t *result_at(const json_t *sweep, size_t index, size_t count);

/* For a SCRATCH_TEST: asserts that the plot script makes a PNG of each object, or a roofline of the
 * only one. Frees them. */
void assert_plots(json_t *const *objects, int count, bool as_roofline);

#endif
