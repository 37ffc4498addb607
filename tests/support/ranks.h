/* Runs cmocka tests on one process, on MPI or on QMP, as DWF_TEST_COMM says (unset, "mpi", "qmp"
 * or "qmp-standin"). Include this in place of cmocka.h:
 *
 *     int main(int argc, char **argv)
 *     {
 *         const struct CMUnitTest tests[] = {cmocka_unit_test(adjoint_is_adjoint)};
 *         return RUN_TESTS(tests, argc, argv);
 *     }
 *
 * A test that fails on one of several ranks ends the whole job, so that none is left waiting.
 * The program's argument, if any, is a pattern such as "adjoint*" that chooses tests. */
#ifndef TESTS_SUPPORT_RANKS_H
#define TESTS_SUPPORT_RANKS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dwf/dwf.h"

/* The ranks that run the tests; NULL on a single process. */
dwf_comm *test_comm(void);

/* For a test that plays the host itself. Only where DWF_HAVE_QMP is 1. */
void start_test_qmp(void);

int run_tests_on_ranks(const struct CMUnitTest *tests, size_t count, int argc, char **argv);
#define RUN_TESTS(tests, argc, argv)                                                               \
    run_tests_on_ranks(tests, sizeof(tests) / sizeof((tests)[0]), argc, argv)

#endif
