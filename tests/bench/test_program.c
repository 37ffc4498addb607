/* dwf-bench on one process: its options, its output and its errors. */
#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "links.h"
#include "runner.h"

#define SMALL "--lattice 4x4x4x8 --ls 6 --threads 1 "
#define GAUGE_FILE "links.nersc"
enum { SMALL_SITES = 4 * 4 * 4 * 8 / 2 * 6 };

static void flops_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *options;
        int hops;
    } cases[] = {{SMALL "--op hop", 1},
                 {SMALL "--op hop --adjoint --precision double", 1},
                 {SMALL "--op twisted --adjoint", 2},
                 {SMALL "--op schur --zmobius", 4},
                 {SMALL "--op cg --precision double", 4},
                 {SMALL "--op multishift --shifts 2", 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        json_t *result = bench_json("", cases[i].options);
        const int flops = 1320 * SMALL_SITES * cases[i].hops;
        assert_int_equal(json_integer_value(json_object_get(result, "flops")), flops);
        assert_close(get_number(result, "gflops") * get_number(result, "seconds"), 1e-9 * flops);
        assert_close(get_number(result, "hops"), cases[i].hops);
        assert_true(get_number(result, "bytes_per_site") >= 2 * 96 * cases[i].hops);
        assert_null(json_object_get(result, "peak_gflops"));
        json_decref(result);
    }
}

static void options_reach_the_lattice(void **state)
{
    (void)state;
    json_t *result =
        bench_json("", "--lattice 4x2x6x4 --ls 3 --threads 3 --isa portable --schedule "
                       "outer --order zcurve --prefetch off --streaming on");
    static const char *const members[][2] = {
        {"op", "hop"},       {"lattice", "4x2x6x4"}, {"precision", "single"},
        {"isa", "portable"}, {"schedule", "outer"},  {"order", "zcurve"},
        {"prefetch", "off"}, {"streaming", "on"},    {"ranks", "1x1x1x1"}};
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        assert_member(result, members[i][0], members[i][1]);
    assert_close(get_number(result, "threads"), 3);
    assert_close(get_number(result, "ls"), 3);
    json_decref(result);
}

static void cg_runs_all_its_iterations_or_says_so(void **state)
{
    (void)state;
    json_t *result = bench_json("", "--op cg --lattice 2x2x2x2 --ls 2 --mass 1");
    assert_close(get_number(result, "iterations"), 20);
    json_decref(result);

    /* The operator is the unit matrix but for a part in 10^8. */
    const outcome run = run_bench("", SMALL "--op cg --m5 -10000 --c 0");
    assert_int_equal(run.code, 0);
    assert_contains(run.err, "of 20 iterations");
}

static void solve_reports_its_residual(void **state)
{
    (void)state;
    json_t *result = bench_json("", SMALL "--op solve");
    assert_member(result, "precision", "mixed");
    assert_true(get_number(result, "iterations") > 20);
    assert_true(get_number(result, "residual") > 0 && get_number(result, "residual") <= 1e-8);
    assert_true(get_number(result, "mass") == 0.01 && get_number(result, "m5") == 1.8);
    assert_true(get_number(result, "b") == 1.5 && get_number(result, "c") == 0.5);
    json_decref(result);
    assert_refusal(run_bench("", "--op solve --lattice 2x2x2x2 --ls 4 --tolerance 1e-30"),
                   EXIT_FAILED_SOLVE, "residual");
}

static void traffic_counts_each_field_once(void **state)
{
    (void)state;
    json_t *sweep = bench_json("", "--lattice 4x4x4x4 --ls 4 --rounds 1 "
                                   "--vary op=norm,dot,axpy,convert,import,export");
    static const int fields[] = {1, 2, 3, 3, 2, 2};
    for (int i = 0; i < 6; i++) {
        const json_t *result = result_at(sweep, i, 6);
        assert_close(get_number(result, "bytes_per_site"), 96 * fields[i]);
        assert_int_equal(get_number(result, "memcpy_ratio") > 0, i >= 4);
        assert_null(json_object_get(result, "gflops"));
    }
    json_decref(sweep);
}

static double plaquette_of(const bench_config *config, const char *path_to_write)
{
    bench_run run;
    double plaquette = 0;
    run_open(&run, config);
    load_links(&run);
    assert_int_equal(dwf_gauge_plaquette(run.gauge, &plaquette), DWF_OK);
    const dwf_write_options options = {.overwrite = true};
    if (path_to_write)
        assert_int_equal(dwf_gauge_write(run.gauge, path_to_write, &options, NULL), DWF_OK);
    run_close(&run);
    return plaquette;
}

static void a_gauge_file_is_repeated(void **state)
{
    (void)state;
    const bench_config built_in = {.lattice.dims = {2, 4, 6, 2}};
    const bench_config repeated = {.lattice.dims = {6, 4, 12, 4}, .gauge_file = GAUGE_FILE};
    const double plaquette = plaquette_of(&built_in, GAUGE_FILE);
    assert_close(plaquette_of(&repeated, NULL), plaquette);

    json_t *result = bench_json("", "--gauge " GAUGE_FILE);
    assert_member(result, "lattice", "2x4x6x2");
    assert_member(result, "gauge", GAUGE_FILE);
    json_decref(result);
    assert_refusal(run_bench("", "--lattice 4x4x8x4 --gauge " GAUGE_FILE), EXIT_USAGE,
                   "its extent 6 in z does not divide 8");
    remove(GAUGE_FILE);
    assert_refusal(run_bench("", SMALL "--gauge " GAUGE_FILE), EXIT_BAD_FILE, GAUGE_FILE);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"--op hopp", "'hopp'"},
                                           {"--lattice 4x4x4", "four integers"},
                                           {"--lattice 4x4x5x4", "even"},
                                           {"--ls 0", "--ls takes"},
                                           {"--seconds 0", "above 0"},
                                           {SMALL "--vary colour=3", "'colour'"},
                                           {SMALL "--vary order=tiled,spiral", "'spiral'"},
                                           {SMALL "--vary ls=4,", "--ls takes"},
                                           {SMALL "--vary ls=4 --vary ls=8", "twice"},
                                           {"--vary lattice=3x4x4x4", "no variant can run"},
                                           {SMALL "--sweep strong", "mpirun"},
                                           {SMALL "--check-model", "mpirun"},
                                           {SMALL "--nodes 16", "need --model"},
                                           {SMALL "--model --op cg", "of the hop alone"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refusal(run_bench("", cases[i][0]), EXIT_USAGE, cases[i][1]);
}

static void binding_is_reported(void **state)
{
    (void)state;
    char launcher[64];
    snprintf(launcher, sizeof launcher, "taskset -c %d", sched_getcpu());
    outcome run = run_bench(launcher, SMALL "--json");
    assert_contains(run.out, "\"binding\": \"cores\"");
    assert_string_equal(run.err, "");
    run = run_bench(launcher, SMALL "--json --threads 2");
    assert_contains(run.out, "\"binding\": \"shared\"");
    assert_contains(run.err, "share a core");
}

static void peaks_give_shares_and_a_roofline(void **state)
{
    (void)state;
    const outcome run = run_bench("", SMALL);
    assert_int_equal(run.code, 0);
    assert_contains(run.out, "lattice 4x4x4x8");
    assert_contains(run.out, "GF/s  % FMA  B/site");

    json_t *result = bench_json("", SMALL "--peaks");
    assert_close(get_number(result, "fma_share"),
                 get_number(result, "gflops") / get_number(result, "peak_gflops"));
    assert_close(get_number(result, "bandwidth_share"),
                 get_number(result, "gbs") / get_number(result, "peak_gbs"));
    assert_plots(&result, 1, true);
}

static void sweeps_cover_their_variants(void **state)
{
    (void)state;
    json_t *sweeps[] = {
        bench_json("", SMALL "--sweep optimisations --isa portable --rounds 2"),
        bench_json("", "--sweep distributions --ls 2 --threads 3 --vary lattice=2x2x2x2,4x2x2x4"),
        bench_json("", SMALL "--vary ls=2,3 --vary lattice=3x4x4x4,4x4x4x4 --vary adjoint=no,yes"),
        bench_json("", "--model --lattice 32x32x32x64 --ls 8 --node-gflops 300 --memory-gbs 100")};
    assert_member(result_at(sweeps[0], 5, 6), "order", "zcurve");
    assert_member(result_at(sweeps[0], 5, 6), "prefetch", "on");
    assert_non_null(json_object_get(result_at(sweeps[0], 5, 6), "spread"));
    assert_member(result_at(sweeps[1], 17, 18), "schedule", "explicit");
    assert_close(get_number(result_at(sweeps[1], 17, 18), "threads"), 3);
    assert_true(json_is_true(json_object_get(result_at(sweeps[2], 3, 4), "adjoint")));
    assert_true(json_is_true(json_object_get(sweeps[3], "prediction")));
    assert_close(get_number(result_at(sweeps[3], 0, 11), "gflops"), 300);
    assert_close(get_number(result_at(sweeps[3], 10, 11), "nodes"), 1024);
    assert_plots(sweeps, 4, false);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(flops_are_exact),
                                       cmocka_unit_test(options_reach_the_lattice),
                                       cmocka_unit_test(cg_runs_all_its_iterations_or_says_so),
                                       cmocka_unit_test(solve_reports_its_residual),
                                       cmocka_unit_test(traffic_counts_each_field_once),
                                       SCRATCH_TEST(a_gauge_file_is_repeated),
                                       cmocka_unit_test(mistakes_are_named),
                                       cmocka_unit_test(binding_is_reported),
                                       SCRATCH_TEST(peaks_give_shares_and_a_roofline),
                                       SCRATCH_TEST(sweeps_cover_their_variants)};
    return RUN_TESTS(tests, argc, argv);
}
