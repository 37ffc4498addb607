/* Command lines: help, and mistakes. */
#include <string.h>

#include "common/parse.h"
#include "runner.h"

static void every_command_has_help_with_examples(void **state)
{
    (void)state;
    static const char *const names[] = {"",         "check",      "info", "convert",
                                        "generate", "propagator", "pion"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        outcome run = assert_exit(run_shell(DWF "%s --help", names[i]), 0);
        assert_contains(run.out, "Examples:\n  dwf ");
        assert_contains(run.out, "--ranks");
        assert_string_equal(run.err, "");
        assert_contains(assert_exit(run_shell(DWF "%s --version", names[i]), 0).out, dwf_version());
    }
    assert_contains(assert_exit(run_shell(DWF "pion --ls many -h"), 0).out, "Usage: dwf pion");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"", "expected COMMAND"},
        {"pino lat --ls 4", "unknown command 'pino'"},
        {"--threads 2 check", "comes before"},
        {"check --colour", "'--colour'"},
        {"check -x", "'-x'"},
        {"check --precision half", "double|single, not 'half'"},
        {"check --threads 0", "from 1 to"},
        {"check --threads 2x", "not '2x'"},
        {"check --threads", "--threads takes"},
        {"check --ranks 2x2", "four integers"},
        {"info", "expected FILE"},
        {"info lat lat", "unexpected argument"},
        {"info lat --json=1", "no value"},
        {"convert lat out.milc", "only NERSC and ILDG"},
        {"convert lat out.ildg --two-rows", "NERSC files only"},
        {"generate out --beta 6", "--lattice is needed"},
        {"generate out --beta 6,0 --lattice 4x4x4x4", "not '6,0'"},
        {"generate out --beta -1 --lattice 4x4x4x4", "beta"},
        {"generate out --beta 6 --lattice 4x4x5x4", "5"},
        {"generate out --beta 6 --lattice 4x4x4x4 --seed -1", "not '-1'"},
        {"generate out --beta 6 --lattice 4x4x4x4 --count 9999 --interval 9999", "at most"},
        {"pion lat --mass 0.1", "--ls is needed"},
        {"pion lat --ls 4 --mass nan", "not 'nan'"},
        {"pion lat" LIGHT_WORK " --phases 1,1,-1", "has 3 values"},
        {"pion lat" LIGHT_WORK " --phases 1,1,1,1+2", "0.6+0.8i"},
        {"pion lat" LIGHT_WORK " --b 1,5", "takes 1 or Ls = 4"},
        {"pion lat" LIGHT_WORK " --tolerance 0", "above 0"},
        {"pion lat" LIGHT_WORK " --tolerance 1e8", "below 1"},
        {"pion lat" LIGHT_WORK " --point 0,2,0,0", "y = 2"},
        {"pion lat" LIGHT_WORK " --wall 4", "t = 4"},
        {"pion lat" LIGHT_WORK " --wall 0 --point 0,0,0,0", "one source"},
        {"pion lat" LIGHT_WORK " --seed 3", "is for --wall"},
        {"pion lat" LIGHT_WORK " --smear-steps 3", "is for --smear"},
        {"pion lat" LIGHT_WORK " --window 3,1", "in order"},
        {"pion lat" LIGHT_WORK " --window 1,4", "t = 4"},
        {"propagator lat ./lat --overwrite" LIGHT_WORK, "the gauge file itself"},
    };
    write_fixture_links("lat", (int[]){2, 2, 2, 4}, 1, 0.3);
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        assert_refusal(run_shell(DWF "%s", mistakes[i][0]), EXIT_USAGE, mistakes[i][1]);
    assert_string_equal(run_shell("ls -A").out, "lat\n");
}

static void extents_are_parsed_whole(void **state)
{
    (void)state;
    static const char *const good[] = {"2x4x6x8", "2X4X6X8", "2,4,6,8", "2.4.6.8", "2 4\t6 x 8"};
    static const char *const bad[] = {"",         "2x4x6",     "2x4x6x",          "2x4x6x8x2",
                                      "2x4x6x8y", "2x-4x6x8",  "2xx4x6x8",        "2+4+6+8",
                                      "2x4x6x0",  "2x4x6x100", "2x4x6x4294967304"};
    int dims[4];
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(parse_four(good[i], 1, 99, memset(dims, 0, sizeof dims)));
        assert_memory_equal(dims, ((int[]){2, 4, 6, 8}), sizeof dims);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(parse_four(bad[i], 1, 99, dims));
}

/* With this setting Open MPI cannot start. */
static void a_lone_process_needs_no_mpi(void **state)
{
    (void)state;
    assert_exit(run_shell("OMPI_MCA_pml=absent " DWF "check " CASES "tiny5.txt"), 0);
}

static void lost_output_is_a_failure(void **state)
{
    (void)state;
    outcome run = run_shell(DWF "check " CASES "tiny5.txt >/dev/full");
    assert_contains(assert_exit(run, EXIT_BAD_FILE).err, "cannot write to stdout");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help_with_examples), SCRATCH_TEST(mistakes_are_named),
        cmocka_unit_test(extents_are_parsed_whole), cmocka_unit_test(a_lone_process_needs_no_mpi),
        cmocka_unit_test(lost_output_is_a_failure)};
    return RUN_TESTS(tests, argc, argv);
}
