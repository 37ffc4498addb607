/* The plaquette, the link trace, the distance from SU(3), and links as fields. */
#include <math.h>
#include <string.h>

#include "stencil/links.h"

static matrix links[VOLUME][4];

static void copy_site(const int x[4], double *values, void *user)
{
    (void)user;
    memcpy(values, links[small_number(x, NULL)], sizeof links[0]);
}

static dwf_gauge *gauge_of_links(dwf_lattice *lattice)
{
    dwf_gauge *gauge = cold_gauge(lattice);
    assert_ok(dwf_gauge_import_sites(gauge, copy_site, NULL, DWF_CALL_SERIAL));
    return gauge;
}

static double mean_of_trace(matrix m)
{
    return creal(m[0][0] + m[1][1] + m[2][2]) / 3;
}

static void measure(dwf_lattice *lattice, double values[4])
{
    dwf_gauge *gauge = gauge_of_links(lattice);
    values[0] = plaquette_of(gauge);
    assert_ok(dwf_gauge_link_trace(gauge, &values[1]));
    assert_ok(dwf_gauge_su3_distance(gauge, &values[2], &values[3]));
    dwf_gauge_destroy(gauge);
}

static void measure_on(dwf_lattice *lattice, double values[4])
{
    measure(lattice, values);
    dwf_lattice_destroy(lattice);
}

static void check_against_loops(dwf_lattice *lattice)
{
    double plaquette = 0, trace = 0;
    for (int n = 0; n < VOLUME; n++)
        for (int mu = 0; mu < 4; mu++) {
            trace += mean_of_trace(links[n][mu]) / (4 * VOLUME);
            for (int nu = mu + 1; nu < 4; nu++) {
                matrix loop;
                memcpy(loop, links[n][mu], sizeof loop);
                multiply_by(loop, links[site_after(n, mu)][nu], DWF_PLAIN);
                multiply_by(loop, links[site_after(n, nu)][mu], DWF_ADJOINT);
                multiply_by(loop, links[n][nu], DWF_ADJOINT);
                plaquette += mean_of_trace(loop) / (6 * VOLUME);
            }
        }
    double values[4], alone[4];
    measure(lattice, values);
    measure_on(private_lattice(small_dims), alone);
    assert_near(values[0], plaquette, 1e-14);
    assert_near(values[1], trace, 1e-14);
    assert_memory_equal(values, alone, sizeof values);
}

DEFINE_TEST(any_links_give_the_plain_sums_on_every_grid)
{
    hot_links(links, 1);
    for (int n = 0; n < VOLUME; n += 5)
        links[n][n % 4][n % 3][1] += 0.25 * I;
    on_every_grid(check_against_loops);
}

static void set_unit_links(void)
{
    memset(links, 0, sizeof links);
    for (int i = 0; i < 12 * VOLUME; i++)
        links[i / 12][i % 4][i % 3][i % 3] = 1;
}

DEFINE_TEST(constant_flux_has_its_known_plaquette)
{
    const double flux = 2 * M_PI / LT;
    set_unit_links();
    for (int n = 0; n < VOLUME; n++) {
        const int t = n / (VOLUME / LT);
        links[n][1][0][0] = cexp(I * flux * t);
        links[n][1][2][2] = cexp(-I * flux * t);
    }
    double values[4];
    measure_on(shared_lattice(small_dims), values);
    assert_near(values[0], (5 + (1 + 2 * cos(flux)) / 3) / 6, 1e-15);
    assert_near(values[1], (3 + 1.0 / 3) / 4, 1e-15);
    assert_near(values[2] + values[3], 0, 1e-15);
}

DEFINE_TEST(distance_finds_the_one_bad_link)
{
    double values[4];
    set_unit_links();
    links[VOLUME - 1][3][0][2] = 0.125 * I;
    measure_on(shared_lattice(small_dims), values);
    assert_near(values[2], 0.125, 0);
    assert_near(values[3], 0, 0);

    links[7][0][1][1] = -1;
    measure_on(shared_lattice(small_dims), values);
    assert_near(values[2], 0.125, 0);
    assert_near(values[3], 2, 0);

    links[VOLUME / 2][2][2][2] = -NAN;
    measure_on(shared_lattice(small_dims), values);
    for (int i = 0; i < 4; i++)
        assert_true(isnan(values[i]));
}

DEFINE_TEST(link_fields_share_the_links)
{
    dwf_lattice *lattice = shared_lattice(small_dims);
    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_field *along_z = NULL;
    assert_refused(dwf_field_create_links(&along_z, gauge, 4), "direction 4");
    assert_ok(dwf_field_create_links(&along_z, gauge, 2));

    const int site[1][4] = {{3, 5, 1, 11}};
    matrix link = {{0}};
    assert_ok(dwf_field_scatter(along_z, 1, site, link));
    assert_near(plaquette_of(gauge), 1 - 1.0 / VOLUME, 1e-15);

    const uint64_t version = dwf_field_describe(along_z).version;
    assert_ok(dwf_gauge_randomize(gauge, 2));
    assert_true(dwf_field_describe(along_z).version > version);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
    hot_links(links, 2);
    assert_ok(dwf_field_gather(along_z, 1, site, link));
    assert_memory_equal(link, links[VOLUME - 1][2], sizeof link);
    dwf_field_destroy(along_z);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(any_links_give_the_plain_sums_on_every_grid),
                                       TEST(constant_flux_has_its_known_plaquette),
                                       TEST(distance_finds_the_one_bad_link),
                                       TEST(link_fields_share_the_links)};
    return RUN_TESTS(tests, argc, argv);
}
