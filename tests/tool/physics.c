/* The numbers of dwf pion and dwf propagator. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

#define PION DWF "pion --threads 1 --json" LIGHT_WORK " "

enum { TIMES = 8, COLUMNS = 12 };
static const int small[4] = {2, 2, 2, TIMES};

static void assert_same_pion(json_t *a, json_t *b, double tolerance)
{
    for (int t = 0; t < TIMES; t++)
        assert_near(NUMBER(a, "pion/%d", t), NUMBER(b, "pion/%d", t), tolerance);
}

/* Whether two sets of options give one pion on the file "lat". */
static bool pions_agree(const char *first, const char *second)
{
    json_t *a = json_of(run_shell(PION "lat %s", first));
    json_t *b = json_of(run_shell(PION "lat %s", second));
    bool agree = true;
    for (int t = 0; t < TIMES; t++)
        agree &= fabs(NUMBER(a, "pion/%d", t) / NUMBER(b, "pion/%d", t) - 1) < 1e-6;
    json_decref(a);
    json_decref(b);
    return agree;
}

static void the_defaults_give_the_reference_correlators(void **state)
{
    (void)state;
    write_fixture_links("lat", (int[]){4, 4, 4, TIMES}, 9, 0.4);
    json_t *found = json_of(run_shell(DWF "pion lat --ls 8 --mass 0.05 --threads 1 --json"));
    static const char *const names[] = {"pion", "j5q"};
    for (int i = 0; i < 2; i++) {
        char *text = (char *)run_shell("sed -n 's/^%s//p' " CASES "pion8.txt", names[i]).out;
        for (int t = 0; t < TIMES; t++)
            assert_near(NUMBER(found, "%s/%d", names[i], t), strtod(text, &text), 1e-6);
    }
    assert_true(NUMBER(found, "files/0/solves/11/slice_residual") <= 1e-8);
    assert_true(json_is_null(member(found, "pion_error")));
    assert_near(NUMBER(found, "parameters/phases/3/0"), -1, 0);
    assert_contains(run_shell(DWF "info lat").out, TEXT(found, "files/0/checksum"));
    json_decref(found);
}

static void sources_obey_the_symmetries_of_unit_links(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 1, 0);
    assert_true(pions_agree("", "--point 1,0,1,5"));

    assert_true(pions_agree("--phases 0.6+0.8i,1,1,-1", "--phases 1,1,0.6-0.8i,-1"));
    assert_false(pions_agree("", "--phases 1,1,1,1"));
    assert_false(pions_agree("", "--smear 1"));
    assert_true(pions_agree("--smear 1", "--smear 1 --smear-steps 3 --point 0,1,0,3"));
    assert_true(pions_agree("--b 2,2,1,1 --c 1,1,0,0", "--b 1,1,2,2 --c 0,0,1,1"));
    assert_false(pions_agree("--b 2,2,1,1 --c 1,1,0,0", "--b 2 --c 1"));
}

static void time_links_alone(const int x[4], double *values, void *user)
{
    (void)x, (void)user;
    for (int i = 0; i < 4 * 18; i++)
        values[i] = i >= 3 * 18 && i % 18 % 8 == 0;
}

/* Without spatial links no site feels another's noise. */
static void a_wall_estimates_the_point(void **state)
{
    (void)state;
    dwf_gauge *gauge = fixture_links(small, 1, 0);
    assert_int_equal(dwf_gauge_import_sites(gauge, time_links_alone, NULL, DWF_CALL_SERIAL),
                     DWF_OK);
    write_links("lat", gauge);
    assert_true(pions_agree("", "--wall 3"));

    write_fixture_links("lat", small, 1, 0.3);
    assert_false(pions_agree("", "--point 1,0,0,0"));
    assert_false(pions_agree("--wall 0", "--wall 0 --seed 2"));
}

static double window_ratio(json_t *result, int first, int last)
{
    double pion = 0, j5q = 0;
    for (int t = first; t <= last; t++) {
        pion += NUMBER(result, "pion/%d", t);
        j5q += NUMBER(result, "j5q/%d", t);
    }
    return j5q / pion;
}

static double folded_pion(json_t *result, int t)
{
    return NUMBER(result, "pion/%d", t) + NUMBER(result, "pion/%d", (TIMES - t) % TIMES);
}

/* With two files, each jackknife sample is one file, and an error is half their difference. */
static void means_and_errors_follow_from_the_files(void **state)
{
    (void)state;
    write_fixture_links("a", small, 1, 0.3);
    write_fixture_links("b", small, 2, 0.3);
    json_t *a = json_of(run_shell(PION "a")), *b = json_of(run_shell(PION "b"));
    json_t *both = json_of(run_shell(PION "a b --window 3,4"));
    for (int t = 0; t < TIMES; t++) {
        double x = NUMBER(a, "j5q/%d", t), y = NUMBER(b, "j5q/%d", t);
        assert_near(NUMBER(both, "j5q/%d", t), (x + y) / 2, 1e-14);
        assert_near(NUMBER(both, "j5q_error/%d", t), fabs(x - y) / 2, 1e-9);
    }
    /* On so small a lattice the correlator rises at first, and no mass fits. */
    assert_true(folded_pion(both, 0) < folded_pion(both, 1));
    assert_true(json_is_null(member(both, "effective_mass/0")));
    for (int t = 1, left = TIMES / 2 - 1; left > 0; t++, left--) {
        double mass = NUMBER(both, "effective_mass/%d", t);
        assert_near(cosh(mass * left) / cosh(mass * (left - 1)),
                    folded_pion(both, t) / folded_pion(both, t + 1), 1e-12);
        double spread = NUMBER(a, "effective_mass/%d", t) - NUMBER(b, "effective_mass/%d", t);
        assert_near(NUMBER(both, "effective_mass_error/%d", t), fabs(spread) / 2, 1e-9);
    }
    assert_near(NUMBER(a, "residual_mass"), window_ratio(a, 2, 6), 1e-14);
    assert_near(NUMBER(both, "residual_mass"), window_ratio(both, 3, 4), 1e-14);
    assert_near(NUMBER(both, "residual_mass_error"),
                fabs(window_ratio(a, 3, 4) - window_ratio(b, 3, 4)) / 2, 1e-9);

    write_fixture_links("c", small, 3, 0.3);
    json_t *three = json_of(run_shell(PION "a b c"));
    double squares = 0;
    for (int k = 0; k < 3; k++)
        squares += pow(NUMBER(three, "files/%d/pion/2", k) - NUMBER(three, "pion/2"), 2);
    assert_near(NUMBER(three, "pion_error/2"), sqrt(squares / (3 * 2)), 1e-9);
    json_t *results[] = {a, b, both, three};
    for (int i = 0; i < 4; i++)
        json_decref(results[i]);
}

static void the_table_repeats_its_options(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 1, 0.3);
    outcome run =
        run_shell(DWF "pion lat" LIGHT_WORK " --phases 1i,1,1,-1 --wall 2 --smear 1 >a && " DWF
                      "pion lat $(sed -n 's/^# --/--/p' a) | cmp - a && grep -vc '#' a");
    assert_string_equal(assert_exit(run, 0).out, "8\n");
    assert_contains(run_shell("cat a").out, "residual mass, over t = 2 to 6");
}

static void odd_ls_has_a_pion_alone(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 1, 0.3);
    json_t *found = json_of(run_shell(PION "lat --ls 3"));
    assert_true(NUMBER(found, "effective_mass/1") > 0);
    assert_true(json_is_null(member(found, "j5q")) && json_is_null(member(found, "residual_mass")));
    json_decref(found);
}

/* Returns the sum of |column|^2 on each time slice. */
static void read_propagator(const char *path, double pion[TIMES])
{
    dwf_lattice *lattice;
    dwf_fermion *columns[COLUMNS];
    assert_int_equal(dwf_lattice_create(&lattice, &(dwf_lattice_params){.dims = {2, 2, 2, TIMES}}),
                     0);
    for (int i = 0; i < COLUMNS; i++)
        assert_int_equal(dwf_fermion_create(&columns[i], lattice, 1, DWF_DOUBLE, DWF_WHOLE), 0);
    assert_int_equal(dwf_propagator_read(columns, path), DWF_OK);
    memset(pion, 0, TIMES * sizeof *pion);
    for (int i = 0; i < COLUMNS; i++) {
        double slices[TIMES], at_source[24];
        assert_int_equal(dwf_fermion_norm2_by_time(columns[i], slices), DWF_OK);
        for (int t = 0; t < TIMES; t++)
            pion[t] += slices[t];
        /* At its source, a heavy quark's propagator is nearly a multiple of 1. */
        assert_int_equal(dwf_fermion_gather(columns[i], 1, &(const int[4]){1, 0, 0, 3}, at_source),
                         0);
        for (int k = 0; k < 24; k++)
            assert_true(fabs(at_source[k]) <= fabs(at_source[2 * i]));
        dwf_fermion_destroy(columns[i]);
    }
    dwf_lattice_destroy(lattice);
}

static void the_propagator_file_holds_the_pion(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 1, 0.3);
    json_t *expected = json_of(run_shell(PION "lat --point 1,0,0,3"));
    for (int precision = 0; precision < 2; precision++) {
        json_t *made =
            json_of(run_shell(DWF "propagator lat out --point 1,0,0,3 --json --overwrite "
                                  "--precision %s" LIGHT_WORK,
                              precision_names[precision]));
        assert_same_pion(made, expected, 0);
        assert_string_equal(TEXT(made, "output/precision"), precision_names[precision]);
        double pion[TIMES];
        read_propagator("out", pion);
        for (int t = 0; t < TIMES; t++)
            assert_near(pion[(t + 3) % TIMES], NUMBER(made, "pion/%d", t),
                        precision ? 2e-7 : 1e-14);
        json_decref(made);
    }
    char text[4096];
    dwf_file_info info;
    assert_int_equal(dwf_propagator_file_info(NULL, "out", &info, text, sizeof text), DWF_OK);
    json_t *setup = json_loads(text, 0, NULL);
    assert_true(json_equal(member(setup, "parameters"), member(expected, "parameters")));
    assert_string_equal(TEXT(setup, "checksum"), TEXT(expected, "files/0/checksum"));
    assert_string_equal(TEXT(setup, "version"), dwf_version());
    json_decref(setup);
    json_decref(expected);
}

static void a_failed_solve_gives_no_result(void **state)
{
    (void)state;
    write_fixture_links("lat", small, 1, 0.3);
    assert_refusal(run_shell(PION "lat --max-iterations 3"), EXIT_FAILED_SOLVE, "lat: ");
    assert_refusal(run_shell(PION "lat --tolerance 1e-30"), EXIT_FAILED_SOLVE, "lat: ");
    assert_exit(run_shell(DWF "propagator lat out --max-iterations 3" LIGHT_WORK),
                EXIT_FAILED_SOLVE);
    assert_string_equal(run_shell("ls -A").out, "lat\n");
}

static void results_are_plotted(void **state)
{
    (void)state;
    const char *python = python_with_matplotlib();
    write_fixture_links("a", small, 1, 0.3);
    write_fixture_links("b", small, 2, 0.3);
    assert_exit(run_shell(PION "a b >two.json && " PION "a --ls 3 >odd.json && " DWF
                               "propagator a out --json" LIGHT_WORK " >quark.json"),
                0);
    char *plot = format_text("%s '" SOURCE_DIR "/tools/plot_results.py'", python);
    assert_exit(run_shell("%s two.json odd.json quark.json", plot), 0);
    assert_png("two.png");
    assert_refusal(run_shell("%s two.json", plot), 1, "--overwrite");
    assert_refusal(run_shell("echo [] >bad.json; %s bad.json", plot), 1, "bad.json: not what");
    free(plot);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(the_defaults_give_the_reference_correlators),
                                       SCRATCH_TEST(sources_obey_the_symmetries_of_unit_links),
                                       SCRATCH_TEST(a_wall_estimates_the_point),
                                       SCRATCH_TEST(means_and_errors_follow_from_the_files),
                                       SCRATCH_TEST(the_table_repeats_its_options),
                                       SCRATCH_TEST(odd_ls_has_a_pion_alone),
                                       SCRATCH_TEST(the_propagator_file_holds_the_pion),
                                       SCRATCH_TEST(a_failed_solve_gives_no_result),
                                       SCRATCH_TEST(results_are_plotted)};
    return RUN_TESTS(tests, argc, argv);
}
