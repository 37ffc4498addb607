/* dwf check on case files as people type them, and on wrong ones. All start from tiny5.txt. */
#include <stdlib.h>
#include <string.h>

#include "runner.h"

#define TINY CASES "tiny5.txt"
enum { TINY_LINES = 30 };

static outcome check_filtered(const char *filter)
{
    return run_shell("<" TINY " %s >case.txt && " DWF "check case.txt", filter);
}

static void assert_clean_output(outcome run)
{
    char *found = format_text("%s", run.out);
    assert_string_equal(found, run_shell(DWF "check " TINY).out);
    assert_int_equal(count_of(found, "\n"), TINY_LINES);
    free(found);
}

static void spelling_changes_nothing(void **state)
{
    (void)state;
    static const char *const filters[] = {
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
        "sed '1d; 2s/^/\\xef\\xbb\\xbf/'",
        "tr ' ' '\\t'",
        "tr a-z A-Z",
        "sed 's/ /\\xc2\\xa0/g'",
        "sed 's/^/  /; s/$/  # note = 1\\n/'",
        "sed 's/ = /=/'",
        "sed 's/= \\(.*\\)/= \"\\1\"/'",
        "sed 's/2x2x2x2/2 2 2 2/; s/^phases.*/phases = 1,0, 1,0, 1,0, -1,0/'",
        "sed '/^[a-z_]* [-0-9]/s/ /, /g'",
        "head -c -1",
        "awk '/=/ {keys = keys $0 \"\\n\"; next} {print} END {print keys keys}'",
        "sed '$a kappa = none\\nauthor = me\\nauthor = you'",
        "sed 's/^b = .*/b = 9\\nb_s = 1.5 0 1.5 0 1.5 0 1.5 0 1.5 0/'",
    };
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++)
        assert_clean_output(assert_exit(check_filtered(filters[i]), 0));
    assert_clean_output(assert_exit(run_shell("cat " TINY " | " DWF "check /dev/stdin"), 0));
}

static void output_does_not_depend_on_the_stated_values(void **state)
{
    (void)state;
    static const char *const filters[] = {
        "sed '/[=#]/!s/ [^ ]*/ 0/g'", "sed '/[=#]/!s/ [^ ]*/ nan/g'", "sed '/[=#]/!s/ [^ ]*/ ?/g'",
        "sed '/[=#]/!s/ .*//'", "sed '/^[^=#]* [^=]*$/s/$/ 1/'"};
    for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
        outcome run = assert_exit(check_filtered(filters[i]), EXIT_FAILED_CHECK);
        assert_int_equal(count_of(run.err, "MISMATCH"), TINY_LINES);
        assert_clean_output(run);
    }
}

static void output_is_a_case_file_that_matches_exactly(void **state)
{
    (void)state;
    outcome run = run_shell("(grep = " TINY "; " DWF "check " TINY " 2>/dev/null) >case.txt && " DWF
                            "check case.txt");
    assert_int_equal(count_of(assert_exit(run, 0).err, "off by 0.0e+00"), TINY_LINES);
}

static void tolerances_are_the_stated_ones(void **state)
{
    (void)state;
    /* The line, its column, the relative change, and the exit codes in double and single. */
    static const struct {
        const char *name;
        int column;
        double change;
        int codes[2];
    } changes[] = {{"hop", 2, 5e-13, {0, 0}},     {"hop", 2, 2e-12, {5, 0}},
                   {"hop", 2, 2e-5, {5, 5}},      {"hop", 5, 5e-13, {0, 0}},
                   {"hop", 5, 2e-12, {5, 0}},     {"solution", 2, 5e-10, {0, 0}},
                   {"solution", 2, 2e-9, {5, 5}}, {"plaquette", 2, 1e-11, {5, 0}}};
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        for (int precision = 0; precision < 2; precision++)
            assert_exit(run_shell("awk -v CONVFMT=%%.17g '$1 == \"%s\" {$%d *= 1 + %g} 1' " TINY
                                  " >case.txt && " DWF "check case.txt --precision %s",
                                  changes[i].name, changes[i].column, changes[i].change,
                                  precision_names[precision]),
                        changes[i].codes[precision]);
}

/* Without a key, a line is either right or not computed: never computed from a guess. */
static void a_line_needs_only_its_own_keys(void **state)
{
    (void)state;
    static const struct {
        const char *key;
        int lines_left;
    } keys[] = {{"lattice", 0},     {"ls", 2},     {"gauge_seed", 6}, {"eps", 6},
                {"source_seed", 2}, {"phases", 8}, {"m5", 14},        {"mass", 12},
                {"b", 12},          {"c", 10},     {"shift", 29}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        char *filter = format_text("grep -v '^%s ='", keys[i].key);
        char *cause = format_text("has no '%s = ", keys[i].key);
        outcome run = assert_exit(check_filtered(filter), EXIT_BAD_FILE);
        assert_int_equal(count_of(run.err, ": ok"), keys[i].lines_left);
        assert_int_equal(count_of(run.out, "\n"), keys[i].lines_left);
        assert_int_equal(count_of(run.err, cause), TINY_LINES - keys[i].lines_left);
        free(cause);
        free(filter);
    }
}

static void faults_are_named_and_the_rest_goes_on(void **state)
{
    (void)state;
    static const struct {
        const char *filter, *cause;
        int code, lines_left;
    } faults[] = {
        {"sed 's/^hop /hopp /'", "case.txt:17: hopp: NOT COMPUTED", 5, 29},
        {"sed '1a j5q 0 0'", "Ls is odd", 5, 30},
        {"sed 's/^hop /hop = /'", "makes it a key", 0, 29},
        {"sed 's/^shift =.*/shift = 0,01/'", "line 11: 'shift' takes one number", 3, 29},
        {"sed '1a shift = 0.02'", "lines 2 and 12 set 'shift' differently", 3, 29},
        {"sed 's/^phases.*/phases = 1 1 1 -1/'", "8 numbers", 3, 8},
        {"sed '1a b_s = 1 0 1 0'", "10 numbers", 3, 12},
        {"sed 's/^ls.*/ls = 100000/'", "from 1 to 256", 3, 2},
        {"sed 's/2x2x2x2/2x2x2/'", "four extents", 3, 0},
        {"sed 's/2x2x2x2/2x5x2x2/'", "even", 5, 0},
        {"sed '1a gauge = absent.nersc'", "absent.nersc", 3, 6},
        {"grep =", "no line to check", 3, 0},
        {"iconv -t UTF-16", "UTF-16", 3, 0},
        {"yes hop | head -n 5000", "more than 4096", 3, 0},
        {"head -c 5000000 /dev/zero", "at most 4 MiB", 3, 0},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        outcome run = assert_exit(check_filtered(faults[i].filter), faults[i].code);
        assert_contains(run.err, faults[i].cause);
        assert_int_equal(count_of(run.out, "\n"), faults[i].lines_left);
    }
    outcome run = assert_exit(run_shell(DWF "check absent.txt . " TINY), EXIT_BAD_FILE);
    assert_contains(run.err, "absent.txt: No such file");
    assert_contains(run.err, ".: Is a directory");
    assert_clean_output(run);
}

static void a_gauge_file_is_found_from_the_case_file(void **state)
{
    (void)state;
    write_fixture_links("my links", (int[]){2, 2, 2, 2}, 41, 0.5);
    assert_clean_output(
        assert_exit(run_shell("mkdir cases; sed '/^lattice/d; s|^eps.*|gauge = ../my links|' " TINY
                              " >cases/a.txt && " DWF "check cases/a.txt"),
                    0));
    assert_clean_output(assert_exit(run_shell("sed \"s|^eps.*|gauge = $PWD/my links|\" " TINY
                                              " >cases/b.txt && " DWF "check cases/b.txt"),
                                    0));
    outcome run = check_filtered("sed 's/^eps.*/gauge = my links/; s/2x2x2x2/2x2x2x4/'");
    assert_int_not_equal(run.code, 0);
    assert_contains(run.err, "2x2x2x4");
    assert_null(strstr(run.out, "hop"));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(spelling_changes_nothing),
                                       SCRATCH_TEST(output_does_not_depend_on_the_stated_values),
                                       SCRATCH_TEST(output_is_a_case_file_that_matches_exactly),
                                       SCRATCH_TEST(tolerances_are_the_stated_ones),
                                       SCRATCH_TEST(a_line_needs_only_its_own_keys),
                                       SCRATCH_TEST(faults_are_named_and_the_rest_goes_on),
                                       SCRATCH_TEST(a_gauge_file_is_found_from_the_case_file)};
    return RUN_TESTS(tests, argc, argv);
}
