/* dwf pion over many files: progress, and runs that are cut short. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runner.h"

#define PION DWF "pion --threads 1" LIGHT_WORK " "
#define UNFINISHED "dwf-pion-unfinished.jsonl"

static void write_three_files(void)
{
    for (int i = 0; i < 3; i++)
        write_fixture_links((char[]){(char)('a' + i), '\0'}, (int[]){2, 2, 2, 4}, i, 0.3);
}

/* Asserts how many files the run solved, and that its output is that of a fresh one. */
static void assert_resumed(const char *files, const char *options, int solved)
{
    outcome run = assert_exit(run_shell(PION "%s %s >resumed", files, options), 0);
    assert_int_equal(count_of(run.err, "column 12/12"), solved);
    assert_exit(run_shell(PION "%s --results fresh | cmp - resumed && rm fresh resumed", files), 0);
}

/* The system kills the program as its second result outgrows a limit on the size of files. */
static void a_killed_run_resumes(void **state)
{
    (void)state;
    write_three_files();
    outcome run =
        run_shell(PION "a --results one >/dev/null && blocks=$(($(wc -c <one) / 512 + 2)) && "
                       "rm one && (ulimit -c 0; ulimit -f $blocks; " PION "a b c 2>/dev/null)");
    assert_exit(run, 128 + SIGXFSZ);
    assert_resumed("a b c", "", 2);
    assert_string_equal(run_shell("ls -A").out, "a\nb\nc\n");
}

static void a_bad_file_does_not_waste_the_others(void **state)
{
    (void)state;
    write_three_files();
    assert_refusal(run_shell(PION "a b absent"), EXIT_BAD_FILE, "absent");
    write_fixture_links("d", (int[]){2, 2, 2, 6}, 1, 0.3);
    assert_refusal(run_shell(PION "a b d"), EXIT_BAD_FILE, "2x2x2x6");
    assert_exit(run_shell("test -e " UNFINISHED), 1);

    flip_last_bit("b");
    assert_refusal(run_shell(PION "a b c"), EXIT_BAD_FILE, "2 of 3 files");
    assert_contains(assert_exit(run_shell(PION "a c --mass 0.6"), 0).err, "another run");
    assert_resumed("a c", "", 0);
}

static void results_are_reused_only_for_the_same_problem(void **state)
{
    (void)state;
    write_three_files();
    assert_resumed("a", "--results kept", 1);
    assert_resumed("a b", "--results kept", 1);
    assert_exit(run_shell("mv b renamed; cp c a"), 0);
    assert_resumed("a renamed", "--results kept", 1);
    static const char *const changes[] = {"a --mass 0.6",       "a --tolerance 1e-9", "a --wall 0",
                                          "a --phases 1,1,1,1", "a --point 0,0,0,1",  "a --smear 1",
                                          "a --wall 0 --seed 2"};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        assert_resumed(changes[i], "--results kept", 1);
    assert_resumed("a renamed --window 0,1", "--results kept", 0);
    assert_contains(run_shell(PION "a c --results kept").err, "c has the links of a");
}

static void a_line_that_was_cut_short_is_solved_again(void **state)
{
    (void)state;
    write_three_files();
    assert_exit(run_shell(PION "a b --results kept && truncate -s -100 kept"), 0);
    assert_resumed("a b", "--results kept", 1);
    assert_resumed("a b", "--results kept", 0);
    assert_exit(run_shell("truncate -s 50 kept"), 0);
    assert_resumed("a", "--results kept", 1);
    assert_exit(run_shell("sed -i 's/\"pion\":\\[[^,]*,/\"pion\":[/' kept"), 0);
    assert_resumed("a", "--results kept", 1);
}

static void other_files_are_not_taken_for_results(void **state)
{
    (void)state;
    write_three_files();
    assert_refusal(run_shell("cp b copy; " PION "a --results b"), EXIT_BAD_FILE, "not a results");
    assert_refusal(
        run_shell(PION "a --json >summary 2>log; cp summary before; " PION "a --results summary"),
        EXIT_BAD_FILE, "not a results");
    assert_exit(run_shell("cmp b copy && cmp summary before"), 0);
    assert_refusal(run_shell(PION "a --results absent/kept"), EXIT_BAD_FILE, "absent/kept");
    outcome run = assert_exit(run_shell("mkdir " UNFINISHED "; " PION "a b"), 0);
    assert_contains(run.err, "cannot be resumed");
}

static void progress_suits_a_log_and_a_terminal(void **state)
{
    (void)state;
    write_three_files();
    outcome logged = assert_exit(run_shell(PION "a b"), 0);
    assert_contains(logged.err, " 50%, 0:00:");
    assert_null(strchr(logged.err, '\r'));

    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    assert_exit(run_shell(PION "a 2>%s", ptsname(terminal)), 0);
    char shown[4096] = "";
    assert_true(read(terminal, shown, sizeof shown - 1) > 0);
    assert_contains(shown, " left: column ");
    assert_true(shown[0] == '\r' && !strchr(shown, '\n'));
    close(terminal);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_killed_run_resumes),
                                       SCRATCH_TEST(a_bad_file_does_not_waste_the_others),
                                       SCRATCH_TEST(results_are_reused_only_for_the_same_problem),
                                       SCRATCH_TEST(a_line_that_was_cut_short_is_solved_again),
                                       SCRATCH_TEST(other_files_are_not_taken_for_results),
                                       SCRATCH_TEST(progress_suits_a_log_and_a_terminal)};
    return RUN_TESTS(tests, argc, argv);
}
