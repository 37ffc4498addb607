/* Random numbers and the heatbath: the same bits on any ranks. */
#include <math.h>
#include <string.h>

#include "stencil/links.h"

DEFINE_TEST(first_numbers_are_those_of_philox)
{
    /* The known answer of Philox4x64-10 for a zero key and counter. */
    const uint64_t words[4] = {0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b,
                               0x7e68b68aec7ba23b};
    dwf_lattice *lattice = shared_lattice(small_dims);
    double values[4];
    dwf_random_uniform(lattice, 0, 0, (int[4]){0}, 4, values);
    for (int i = 0; i < 4; i++)
        assert_near(values[i], ldexp((double)words[i], -64), 0x1p-52);
    dwf_lattice_destroy(lattice);
}

DEFINE_TEST(far_sites_seeds_and_streams_differ_and_grids_do_not)
{
    enum { CASES = 5, COUNT = 9 };
    const int dims[4] = {256, 256, 256, 768};
    const int64_t n = 123456, far = INT64_C(1) << 32;
    const int64_t cases[CASES][3] = {
        {n, 1, 1}, {n + (1 << 24), 1, 1}, {n + far, 1, 1}, {n, 1 + far, 1}, {n, 1, 1 + far}};
    dwf_lattice *shared = shared_lattice(dims), *alone = private_lattice(dims);
    double values[CASES * COUNT], values_alone[CASES * COUNT];
    for (int i = 0; i < CASES; i++) {
        int x[4];
        coords_of(x, cases[i][0], dims, NULL);
        dwf_random_uniform(shared, cases[i][1], cases[i][2], x, COUNT, &values[i * COUNT]);
        dwf_random_uniform(alone, cases[i][1], cases[i][2], x, COUNT, &values_alone[i * COUNT]);
    }
    assert_memory_equal(values, values_alone, sizeof values);
    for (int i = 0; i < CASES * COUNT; i++) {
        assert_true(values[i] > 0 && values[i] < 1);
        for (int j = 0; j < i; j++)
            assert_true(values[i] != values[j]);
    }
    dwf_lattice_destroy(shared);
    dwf_lattice_destroy(alone);
}

/* Each sweep has a heatbath of its own if `restarts`. */
static void run_chain(matrix links[][4], dwf_lattice *lattice, uint64_t seed, bool restarts)
{
    dwf_gauge *gauge = hot_gauge(lattice, 5);
    dwf_heatbath *heatbath = NULL;
    for (int sweep = 0; sweep < 2; sweep++) {
        if (sweep == 0 || restarts) {
            dwf_heatbath_destroy(heatbath);
            assert_ok(dwf_heatbath_create(&heatbath, gauge, 5.7, seed));
        }
        assert_ok(dwf_heatbath_sweep(heatbath, sweep));
        assert_ok(dwf_heatbath_overrelax(heatbath));
    }
    assert_ok(dwf_gauge_export(gauge, NULL, links));
    dwf_gauge_destroy(gauge);
    dwf_heatbath_destroy(heatbath);
}

static matrix links_alone[VOLUME][4], local_links[VOLUME][4];

static void check_chain(dwf_lattice *lattice)
{
    run_chain(local_links, lattice, 7, false);
    for (int site = 0; site < dwf_lattice_describe(lattice).local_sites; site++)
        assert_memory_equal(local_links[site], links_alone[small_number_of_local(lattice, site)],
                            sizeof local_links[0]);
}

DEFINE_TEST(chain_has_the_same_bits_on_every_grid_and_after_a_restart)
{
    dwf_lattice *alone = private_lattice(small_dims);
    run_chain(links_alone, alone, 7, true);
    run_chain(local_links, alone, 8, true);
    assert_memory_not_equal(local_links[0], links_alone[0], sizeof local_links[0]);
    dwf_lattice_destroy(alone);
    on_every_grid(check_chain);
}

DEFINE_TEST(overrelaxation_moves_links_and_keeps_the_action)
{
    dwf_lattice *lattice = shared_lattice(small_dims);
    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_heatbath *heatbath = NULL;
    assert_ok(dwf_heatbath_create(&heatbath, gauge, 6, 1));
    assert_ok(dwf_heatbath_overrelax(heatbath));
    assert_near(plaquette_of(gauge), 1, 0);
    assert_ok(dwf_heatbath_sweep(heatbath, 0));

    const double plaquette = plaquette_of(gauge);
    double before = 0, after = 0, unitarity = 1, determinant = 1;
    assert_ok(dwf_gauge_link_trace(gauge, &before));
    assert_ok(dwf_heatbath_overrelax(heatbath));
    assert_ok(dwf_gauge_link_trace(gauge, &after));
    assert_near(plaquette_of(gauge), plaquette, 1e-14);
    assert_true(fabs(after - before) > 0.01);
    assert_ok(dwf_gauge_su3_distance(gauge, &unitarity, &determinant));
    assert_near(unitarity + determinant, 0, 1e-14);
    dwf_heatbath_destroy(heatbath);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
}

DEFINE_TEST(bad_beta_and_links_outside_su3_are_refused)
{
    dwf_lattice *lattice = shared_lattice(small_dims);
    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_heatbath *heatbath = NULL, *second = NULL;
    assert_refused(dwf_heatbath_create(&heatbath, gauge, -1, 1), "beta is -1");
    assert_refused(dwf_heatbath_create(&heatbath, gauge, NAN, 1), "beta");
    assert_ok(dwf_heatbath_create(&heatbath, gauge, 6, 1));

    dwf_field *along_t = NULL;
    assert_ok(dwf_field_create_links(&along_t, gauge, 3));
    matrix bad_links[2] = {{{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}, {{NAN}}};
    for (int i = 0; i < 2; i++) {
        assert_ok(dwf_field_scatter(along_t, 1, (int[1][4]){{0, 0, 0, LT - 1}}, bad_links[i]));
        assert_refused(dwf_heatbath_sweep(heatbath, 0), "SU(3)");
        assert_refused(dwf_heatbath_create(&second, gauge, 6, 1), "SU(3)");
    }
    dwf_field_destroy(along_t);
    dwf_heatbath_destroy(heatbath);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(first_numbers_are_those_of_philox),
        TEST(far_sites_seeds_and_streams_differ_and_grids_do_not),
        TEST(chain_has_the_same_bits_on_every_grid_and_after_a_restart),
        TEST(overrelaxation_moves_links_and_keeps_the_action),
        TEST(bad_beta_and_links_outside_su3_are_refused)};
    return RUN_TESTS(tests, argc, argv);
}
