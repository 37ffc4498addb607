/* The reference cases, for every instruction set, precision and schedule. */
#include <stdlib.h>

#include "runner.h"

/* The larger cases lose their solves, which the self-test has. */
static void copy_quick_cases(void)
{
    assert_exit(run_shell("cp " CASES "tiny5.txt . && for name in open7 shamir8 mobius12 phases16 "
                          "zmobius10; do grep -v solution " CASES "$name.txt >$name.txt; done"),
                0);
}

/* Threads and site orders change along with the schedule, and nothing else may. */
static void check_each_schedule(dwf_isa isa, dwf_precision precision)
{
    static const int threads[] = {[DWF_SCHEDULE_OUTER] = 2, 3, 7};
    char *first = NULL;
    for (int schedule = DWF_SCHEDULE_OUTER; schedule <= DWF_SCHEDULE_EXPLICIT; schedule++) {
        outcome run = run_shell(DWF "check *.txt --isa %s --precision %s --schedule %s --order %s "
                                    "--threads %d",
                                isa_names[isa], precision_names[precision],
                                schedule_names[schedule], order_names[schedule], threads[schedule]);
        assert_exit(run, 0);
        if (!first)
            first = format_text("%s", run.out);
        assert_string_equal(run.out, first);
    }
    free(first);
}

static void check_isa(dwf_isa isa)
{
    if (!dwf_isa_available(isa)) {
        assert_refusal(run_shell(DWF "check --isa %s", isa_names[isa]), EXIT_USAGE, "not have it");
        print_message("skipped: this processor has no %s\n", isa_names[isa]);
        skip();
    }
    copy_quick_cases();
    check_each_schedule(isa, DWF_DOUBLE);
    check_each_schedule(isa, DWF_SINGLE);
}

static void portable_kernels_match(void **state)
{
    (void)state;
    check_isa(DWF_ISA_PORTABLE);
}

static void avx2_kernels_match(void **state)
{
    (void)state;
    check_isa(DWF_ISA_AVX2);
}

static void avx512_kernels_match(void **state)
{
    (void)state;
    check_isa(DWF_ISA_AVX512);
}

static void the_self_test_passes(void **state)
{
    (void)state;
    outcome run = assert_exit(run_shell(DWF "check --threads 1"), 0);
    assert_contains(run.out, "\nj5q ");
    assert_contains(run.out, "\nshifted_solution ");
    assert_int_equal(count_of(run.err, ": ok"), count_of(run.out, "\n"));
}

static void the_mixed_solver_matches(void **state)
{
    (void)state;
    assert_exit(run_shell("cd " CASES " && " DWF
                          "check --threads 1 --precision single open7.txt zmobius10.txt pion8.txt"),
                0);
}

static void a_case_on_a_real_gauge_file_matches(void **state)
{
    (void)state;
    need_shared("reference/cases/real_shamir8.txt");
    assert_exit(
        run_shell(DWF "check --threads 1 '%s/reference/cases/real_shamir8.txt'", DWF_SHARED_DIR),
        0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(portable_kernels_match),
                                       SCRATCH_TEST(avx2_kernels_match),
                                       SCRATCH_TEST(avx512_kernels_match),
                                       cmocka_unit_test(the_self_test_passes),
                                       cmocka_unit_test(the_mixed_solver_matches),
                                       cmocka_unit_test(a_case_on_a_real_gauge_file_matches)};
    return RUN_TESTS(tests, argc, argv);
}
