/* Assertions that say which setting failed. */
#ifndef HARNESS_CHECKS_H
#define HARNESS_CHECKS_H

#include "reference/field.h"
#include "support/ranks.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A test whose pool is released when it ends. */
#define TEST(name) cmocka_unit_test_teardown(name, release_pool)
#define DEFINE_TEST(name) static void name(void **state __attribute__((unused)))
int release_pool(void **state);

/* What a failure prints of the setting. Each topic keeps its latest note. */
typedef enum topic { ON_LATTICE, ON_CALL, ON_CASE, TOPICS } topic;
void note(topic about, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct place {
    const char *file;
    int line;
} place;
#define HERE ((place){__FILE__, __LINE__})

_Noreturn void fail_at(place where, const char *format, ...) __attribute__((format(printf, 2, 3)));
void check_status(place where, dwf_status got, dwf_status want, const char *words);
void check_at_most(place where, const char *what, double value, double bound);
void check_close(place where, ref_field got, ref_field want, double tolerance);

#define assert_that(condition) ((condition) ? (void)0 : fail_at(HERE, "not so: %s", #condition))
#define assert_ok(call) check_status(HERE, call, DWF_OK, "")

/* The call returns that status, and its message holds those words. */
#define assert_fails(call, status, words) check_status(HERE, call, status, words)
#define assert_refused(call, words) assert_fails(call, DWF_ERROR_ARGUMENT, words)

/* The latest message holds this number, and not just as part of a longer one. */
bool message_names(int64_t number);

/* NaN fails each of these. */
#define assert_at_most(value, bound) check_at_most(HERE, #value, value, bound)
#define assert_near(got, want, error) assert_at_most(cabs((double complex)((got) - (want))), error)

/* Every component, to `tolerance` times the root mean square of those of `want`. */
#define assert_close(got, want, tolerance) check_close(HERE, got, want, tolerance)

/* What one application of an operator may lose. */
double tolerance_of(dwf_precision precision);

bool is_last_rank(void);
bool same_on_all_ranks(dwf_comm *comm, const void *data, size_t bytes);
bool same_message_on_all_ranks(void);

#endif
