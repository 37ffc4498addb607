/* Runs dwf-bench as a user's shell would. Files go into the current folder. */
#ifndef TESTS_BENCH_RUNNER_H
#define TESTS_BENCH_RUNNER_H

#include "common/program.h"
#include "result.h"
#include "support/ranks.h"

typedef struct outcome {
    int code;
    const char *out, *err; /* valid until the next run */
} outcome;

/* `launcher` goes before the program, and may be "". Sampling is cut as short as it can be. */
outcome run_bench(const char *launcher, const char *options);

/* Adds --json, and asserts that the program succeeds and prints just one object. */
json_t *bench_json(const char *launcher, const char *options);

/* Asserts the exit code, that stdout is empty, and that stderr names the cause just once. */
void assert_refused(const char *launcher, const char *options, int code, const char *cause);

void assert_member(const json_t *object, const char *key, const char *text);
void assert_close(double value, double expected);
void assert_contains(const char *text, const char *part);

/* Asserts that a sweep has `count` results, and returns one. */
const json_t *result_at(const json_t *sweep, size_t index, size_t count);

/* Asserts that the plot script makes a PNG of each object, or of all as one roofline; then frees
 * them. Skips the test if there is no matplotlib. */
void assert_plots(json_t *const *objects, int count, bool as_roofline);

#endif
