/* For tests that run the dwf program. DWF is its quoted path and a space. */
#ifndef TESTS_TOOL_RUNNER_H
#define TESTS_TOOL_RUNNER_H

#include <jansson.h>

#include "common/program.h"
#include "support/shell.h"

#define CASES "'" SOURCE_DIR "/tests/cases'/"

/* Small and heavy, so that a propagator takes a few hundred iterations in all. */
#define LIGHT_WORK " --ls 4 --mass 0.5 --m5 1.2"

/* Asserts success, and returns the one object that was printed. */
json_t *json_of(outcome run);

/* A member by a path such as "files/0/pion/3". It must exist. */
PRINTF_LIKE(2) json_t *member(json_t *root, const char *format, ...);
#define NUMBER(...) number_in(member(__VA_ARGS__))
#define TEXT(...) json_string_value(member(__VA_ARGS__))
double number_in(const json_t *number);

void assert_near(double value, double expected, double relative_tolerance);
int count_of(const char *text, const char *part);

void write_text(const char *path, const char *text);
void flip_last_bit(const char *path);

dwf_gauge *fixture_links(const int dims[4], uint64_t seed, double eps);

/* NERSC files. The first call destroys `gauge`. */
void write_links(const char *path, dwf_gauge *gauge);
void write_fixture_links(const char *path, const int dims[4], uint64_t seed, double eps);

/* Skips the test unless DWF_SHARED_DIR has this file or folder. */
void need_shared(const char *path);

#endif
