/* The program under a launcher prints what it prints alone. The environment names the launcher,
 * the program and the transport. */
#include <stdlib.h>
#include <string.h>

#include "runner.h"

#define LAUNCH "\"$LAUNCHER\" $LAUNCHER_FLAGS %d \"$PROGRAM\" %s --comm $COMM"

static outcome launch(const char *arguments, int x, int y, int z, int t)
{
    return run_shell(LAUNCH " --ranks %dx%dx%dx%d", x * y * z * t, arguments, x, y, z, t);
}

/* Text to free. */
static char *output_alone(const char *arguments, int code)
{
    char *output = format_text("%s", assert_exit(run_shell(DWF "%s", arguments), code).out);
    assert_true(strlen(output) > 0);
    return output;
}

/* Every line of tiny5.txt and then `more`, on another lattice, with the values that one rank gets.
 */
static char *write_case(const char *lattice, const char *more)
{
    run_shell("sed 's/2x2x2x2/%s/; s/^ls.*/ls = 2/; s/^mass.*/mass = 0.8/; s/^m5.*/m5 = 0.6/; "
              "s/^phases.*/phases = 0.6 0.8 -1 0 0 1 -1 0/; $a %s' " CASES "tiny5.txt >draft && "
              "(grep = draft; " DWF "check draft) >case",
              lattice, more);
    return output_alone("check case", 0);
}

static void assert_output(outcome run, const char *expected)
{
    assert_string_equal(assert_exit(run, 0).out, expected);
}

/* Local extents come to 1 in y and t, and to 3 in z. */
static void check_is_the_same_for_every_set_of_split_directions(void **state)
{
    (void)state;
    char *alone = write_case("4x2x6x2", "hop");
    for (int set = 1; set < 16; set++)
        assert_output(
            launch("check case", 1 + set % 2, 1 + set / 2 % 2, 1 + set / 4 % 2, 1 + set / 8),
            alone);
    free(alone);
}

static void check_is_the_same_on_many_ranks_in_a_row(void **state)
{
    (void)state;
    char *alone = write_case("2x2x14x12", "hop");
    assert_output(launch("check case --threads 2 --overlap dedicated", 1, 1, 1, 3), alone);
    assert_output(launch("check case --overlap none --schedule outer", 1, 1, 1, 4), alone);
    assert_output(launch("check case", 1, 1, 7, 1), alone);
    free(alone);
}

static void correlators_are_the_same_in_each_precision(void **state)
{
    (void)state;
    char *alone = write_case("4x2x2x6", "pion\\nj5q");
    assert_output(launch("check case", 2, 1, 1, 2), alone);
    free(alone);
    alone = output_alone("check case --precision single", 0);
    assert_output(run_shell(LAUNCH, 3, "check case --precision single"), alone);
    free(alone);
}

static void twisted_mass_is_the_same_on_several_ranks(void **state)
{
    (void)state;
    const char *arguments = "check " CASES "twisted_mass.txt --precision single --solver bicgstab";
    char *alone = output_alone(arguments, 0);
    assert_output(launch(arguments, 2, 1, 1, 2), alone);
    free(alone);
}

/* Only the cases with 6 sites in x fit the first grid, and none the second. */
static void the_self_test_says_what_it_cannot_split(void **state)
{
    (void)state;
    outcome run = assert_exit(launch("check --precision single", 3, 1, 1, 1), 0);
    assert_contains(run.err, "tiny5: SKIPPED");
    assert_contains(run.err, "open7:17: hop: ok");
    assert_refusal(launch("check", 1, 1, 1, 5), EXIT_USAGE, "no built-in case");
}

static void files_and_results_are_the_same(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "generate lat --lattice 4x2x2x4 --beta 6 --sweeps 2 --count 2 --interval 1 --overwrite",
        "info lat.2 --json",
        "convert lat.2 lat.ildg --overwrite",
        "propagator lat.ildg out --overwrite --point 3,0,1,2 --smear 1" LIGHT_WORK,
        "pion lat.2 lat.3 --wall 3" LIGHT_WORK,
        "pion lat.2 lat.3 --results kept" LIGHT_WORK};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        char *alone = output_alone(commands[i], 0);
        assert_output(launch(commands[i], 2, 1, 1, 2), alone);
        free(alone);
    }
}

static void a_failure_ends_every_rank_and_is_told_once(void **state)
{
    (void)state;
    write_fixture_links("lat", (int[]){2, 2, 2, 4}, 1, 0.3);
    assert_refusal(launch("check --colour", 1, 1, 1, 2), EXIT_USAGE, "--colour");
    assert_refusal(launch("check absent", 1, 1, 1, 2), EXIT_BAD_FILE, "absent");
    assert_refusal(launch("info lat", 1, 1, 1, 3), EXIT_USAGE, "dwf info: ");
    assert_refusal(run_shell(LAUNCH " --ranks 1x1x2x2", 2, "info lat"), EXIT_USAGE, "dwf info: ");
    assert_refusal(launch("pion lat --results absent/kept" LIGHT_WORK, 1, 1, 1, 2), EXIT_BAD_FILE,
                   "absent/kept");
    assert_refusal(launch("pion lat --max-iterations 2" LIGHT_WORK, 1, 1, 1, 2), EXIT_FAILED_SOLVE,
                   "dwf pion: ");
    flip_last_bit("lat");
    assert_refusal(launch("info lat", 1, 1, 1, 2), EXIT_BAD_FILE, "dwf info: ");
}

static void the_transport_starts_without_a_launcher(void **state)
{
    (void)state;
    char *alone = output_alone("check " CASES "tiny5.txt", 0);
    assert_output(run_shell("\"$PROGRAM\" check " CASES "tiny5.txt --comm $COMM"), alone);
    free(alone);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(check_is_the_same_for_every_set_of_split_directions),
        SCRATCH_TEST(check_is_the_same_on_many_ranks_in_a_row),
        SCRATCH_TEST(twisted_mass_is_the_same_on_several_ranks),
        SCRATCH_TEST(correlators_are_the_same_in_each_precision),
        cmocka_unit_test(the_self_test_says_what_it_cannot_split),
        SCRATCH_TEST(files_and_results_are_the_same),
        SCRATCH_TEST(a_failure_ends_every_rank_and_is_told_once),
        cmocka_unit_test(the_transport_starts_without_a_launcher)};
    return RUN_TESTS(tests, argc, argv);
}
