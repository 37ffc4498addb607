/* Runs programs as a user's shell would. */
#ifndef TESTS_SUPPORT_SHELL_H
#define TESTS_SUPPORT_SHELL_H

#include "support/ranks.h"

typedef struct outcome {
    int code;              /* -1 after a signal */
    const char *out, *err; /* valid until the next run */
} outcome;

__attribute__((format(printf, 1, 2))) outcome run_shell(const char *format, ...);

/* Returns the outcome. */
outcome assert_exit(outcome run, int code);

/* Asserts the exit code, that stdout is empty, and that stderr names the cause just once. */
void assert_refusal(outcome run, int code, const char *cause);

void assert_contains(const char *text, const char *part);
void assert_png(const char *path);

/* A Python that has matplotlib. Without one, it skips the test. */
const char *python_with_matplotlib(void);

/* A test that runs in an empty folder of its own. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
#define SCRATCH_TEST(test)                                                                         \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)

#endif
