/* Choosing a solver, and comparing them. */
#include <stdlib.h>

#include "runner.h"

#define SOLVERS DWF "solvers lat --threads 1 "

static const char *const names[] = {"auto", "cg", "cgne", "cgnr", "bicgstab", "cr", "gcr"};
enum { METHODS = sizeof names / sizeof *names };
static const int small[4] = {4, 2, 2, 4};

static void every_solver_reaches_the_twisted_solution(void **state)
{
    (void)state;
    for (int i = 0; i < 2 * METHODS; i++) {
        outcome run = run_shell(DWF "check --threads 1 " CASES "twisted_mass.txt --solver %s %s",
                                names[i / 2], i % 2 ? "--no-preconditioner" : "--precision single");
        assert_contains(assert_exit(run, 0).out, "\ntwisted_solution ");
    }
}

static void the_solver_changes_the_iterations_but_not_the_pion(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 9, 0.4);
    json_t *usual = json_of(run_shell(DWF "pion lat --threads 1 --json" LIGHT_WORK));
    json_t *chosen = json_of(
        run_shell(DWF "pion lat --threads 1 --json --solver cr --no-preconditioner" LIGHT_WORK));
    for (int t = 0; t < small[3]; t++)
        assert_near(NUMBER(chosen, "pion/%d", t), NUMBER(usual, "pion/%d", t), 1e-6);
    assert_string_equal(TEXT(chosen, "parameters/solver"), "cr");
    assert_true(NUMBER(chosen, "files/0/solves/0/iterations") >
                NUMBER(usual, "files/0/solves/0/iterations"));
    json_decref(usual);
    json_decref(chosen);
    assert_refusal(run_shell(DWF "pion lat --threads 1 --ls 8 --mass 0.04 --solver bicgstab "
                                 "--no-preconditioner"),
                   EXIT_FAILED_SOLVE, "BiCGStab fails");
}

static void all_methods_are_compared(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 9, 0.4);
    json_t *record = json_of(run_shell(SOLVERS "--json --kappa 0.12 --mu 0.1"));
    for (int i = 0; i < METHODS; i++) {
        assert_string_equal(TEXT(record, "solvers/%d/solver", i), names[i]);
        assert_string_equal(TEXT(record, "solvers/%d/status", i), "ok");
        assert_true(NUMBER(record, "solvers/%d/residual", i) <= 1e-8);
        assert_true(NUMBER(record, "solvers/%d/convergence/residuals/2", i) < 1);
    }
    json_decref(record);
    outcome run =
        assert_exit(run_shell(SOLVERS "--ls 8 --mass 0.04 --no-preconditioner --restart 2"), 0);
    assert_int_equal(count_of(run.out, " ok\n"), METHODS - 2);
    assert_contains(run.err, "BiCGStab fails");
    assert_refusal(run_shell(SOLVERS "--ls 8"), EXIT_USAGE, "--mass");
    assert_refusal(run_shell(SOLVERS "--kappa 0.1 --m5 1"), EXIT_USAGE, "4D");
}

static void one_command_plots_them(void **state)
{
    (void)state;
    char *plot =
        format_text("%s -B '" SOURCE_DIR "/tools/plot_solvers.py' --dwf " DWF "lat --threads 1",
                    python_with_matplotlib());
    write_fixture_links("lat", small, 9, 0.4);
    assert_exit(run_shell("%s --kappa 0.12", plot), 0);
    assert_png("solvers.png");
    assert_refusal(run_shell("%s --kappa 0.12", plot), 1, "--overwrite");
    assert_refusal(run_shell("%s --overwrite", plot), EXIT_USAGE, "--kappa");
    free(plot);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_solver_reaches_the_twisted_solution),
        SCRATCH_TEST(the_solver_changes_the_iterations_but_not_the_pion),
        SCRATCH_TEST(all_methods_are_compared), SCRATCH_TEST(one_command_plots_them)};
    return RUN_TESTS(tests, argc, argv);
}
