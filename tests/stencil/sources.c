/* Point and wall sources, and Gaussian smearing. */
#include <math.h>
#include <string.h>

#include "stencil/links.h"

typedef double complex spinor[4][3];

static dwf_fermion *new_fermion(dwf_lattice *lattice, int ls)
{
    dwf_fermion *fermion = NULL;
    assert_ok(dwf_fermion_create(&fermion, lattice, ls, DWF_DOUBLE, DWF_WHOLE));
    return fermion;
}

static void gather_all(void *values, const dwf_fermion *fermion)
{
    int sites[VOLUME][4];
    for (int n = 0; n < VOLUME; n++)
        coords_of(sites[n], n, small_dims, NULL);
    assert_ok(dwf_fermion_gather(fermion, VOLUME, sites, values));
}

static void check_point_and_wall(dwf_lattice *lattice)
{
    enum { TIME = 7, SLICE = VOLUME / LT };
    static spinor values[VOLUME], alone[VOLUME];
    dwf_lattice *one_process = private_lattice(small_dims);
    dwf_fermion *source = new_fermion(lattice, 1), *twin = new_fermion(one_process, 1);
    assert_ok(dwf_source_z2_wall(source, TIME, 2, 1, 9));
    assert_ok(dwf_source_z2_wall(twin, TIME, 0, 0, 9));
    gather_all(values, source);
    gather_all(alone, twin);
    double total = 0;
    for (int i = 0; i < 12 * VOLUME; i++) {
        const int n = i / 12;
        const bool is_lit = n / SLICE == TIME && i % 12 == 3 * 2 + 1;
        assert_true(values[n][i % 12 / 3][i % 3] == (is_lit ? alone[n][0][0] : 0));
        assert_near(fabs(creal(values[n][i % 12 / 3][i % 3])), is_lit, 0);
        total += creal(values[n][i % 12 / 3][i % 3]);
    }
    assert_near(total, 0, 3 * sqrt(SLICE));
    assert_ok(dwf_source_z2_wall(twin, TIME, 2, 1, 10));
    gather_all(alone, twin);
    assert_memory_not_equal(values, alone, sizeof values);

    const int x[4] = {3, 4, 1, 10};
    assert_ok(dwf_source_point(source, x, 3, 2));
    gather_all(values, source);
    memset(alone, 0, sizeof alone);
    alone[small_number(x, NULL)][3][2] = 1;
    assert_memory_equal(values, alone, sizeof values);
    dwf_fermion_destroy(source);
    dwf_fermion_destroy(twin);
    dwf_lattice_destroy(one_process);
}

DEFINE_TEST(sources_light_the_right_sites_on_every_grid)
{
    on_every_grid(check_point_and_wall);
}

enum { LS = 2 };
static matrix links[VOLUME][4], rotations[VOLUME][4];
static spinor psi[VOLUME][LS], expected[VOLUME][LS];
static const dwf_complex phases[4] = {{-1, 0}, {0.6, 0.8}, {0, 1}, {0, 0}};

/* out = psi, smeared on the links above. */
static void smear(dwf_lattice *lattice, spinor out[VOLUME][LS], double width, int steps)
{
    static matrix local_links[VOLUME][4];
    static spinor local_psi[VOLUME][LS];
    for (int site = 0; site < dwf_lattice_describe(lattice).local_sites; site++) {
        const int n = small_number_of_local(lattice, site);
        memcpy(local_links[site], links[n], sizeof links[n]);
        memcpy(local_psi[site], psi[n], sizeof psi[n]);
    }
    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_fermion *field = new_fermion(lattice, LS);
    assert_ok(dwf_gauge_import(gauge, NULL, local_links));
    assert_ok(dwf_fermion_import(field, NULL, local_psi));
    assert_ok(dwf_smear_gaussian(field, gauge, dwf_boundary_phases(phases), width, steps));
    gather_all(out, field);
    dwf_fermion_destroy(field);
    dwf_gauge_destroy(gauge);
}

static void rotate_spinors(spinor field[VOLUME][LS])
{
    for (int i = 0; i < VOLUME * LS * 4; i++) {
        double complex *v = field[i / (4 * LS)][i / 4 % LS][i % 4];
        const double complex old[3] = {v[0], v[1], v[2]};
        for (int r = 0; r < 3; r++) {
            const double complex *row = rotations[i / (4 * LS)][0][r];
            v[r] = row[0] * old[0] + row[1] * old[1] + row[2] * old[2];
        }
    }
}

static void assert_fields_close(spinor a[VOLUME][LS], spinor b[VOLUME][LS])
{
    for (int i = 0; i < VOLUME * LS * 12; i++)
        assert_near(cabs(((double complex *)a)[i] - ((double complex *)b)[i]), 0, 1e-14);
}

static void check_same_bits(dwf_lattice *lattice)
{
    static spinor values[VOLUME][LS];
    smear(lattice, values, 1.2, 3);
    assert_memory_equal(values, expected, sizeof values);
}

DEFINE_TEST(smearing_is_gauge_covariant_and_the_same_on_every_grid)
{
    dwf_lattice *alone = private_lattice(small_dims);
    hot_links(links, 1);
    hot_links(rotations, 2);
    dwf_random_uniform(alone, 3, 0, (int[4]){0}, sizeof psi / sizeof(double), (double *)psi);
    smear(alone, expected, 1.2, 3);
    on_every_grid(check_same_bits);

    for (int i = 0; i < 4 * VOLUME; i++) {
        const int n = i / 4, mu = i % 4;
        matrix link;
        memcpy(link, rotations[n][0], sizeof link);
        multiply_by(link, links[n][mu], DWF_PLAIN);
        multiply_by(link, rotations[site_after(n, mu)][0], DWF_ADJOINT);
        memcpy(links[n][mu], link, sizeof link);
    }
    rotate_spinors(psi);
    rotate_spinors(expected);
    smear(alone, psi, 1.2, 3);
    assert_fields_close(psi, expected);
    dwf_lattice_destroy(alone);
}

DEFINE_TEST(plane_waves_with_the_boundary_phases_are_eigenvectors)
{
    double momentum[4] = {0, 0, 0, 1}, laplacian = 0;
    for (int mu = 0; mu < 3; mu++) {
        momentum[mu] =
            (atan2(phases[mu].im, phases[mu].re) + 2 * M_PI * (mu == 1)) / small_dims[mu];
        laplacian += 2 * cos(momentum[mu]) - 2;
    }
    const double eigenvalue = pow(1 + laplacian / 12, 3); /* width 1 takes 3 steps by default */
    memset(links, 0, sizeof links);
    for (int n = 0; n < VOLUME; n++) {
        int x[4];
        coords_of(x, n, small_dims, NULL);
        double angle = 0;
        for (int mu = 0; mu < 4; mu++)
            angle += momentum[mu] * x[mu];
        for (int k = 0; k < 12 * LS; k++) {
            links[n][k % 4][k % 3][k % 3] = 1;
            psi[n][k / 12][k % 4][k % 3] = cexp(I * (angle + k));
            expected[n][k / 12][k % 4][k % 3] = eigenvalue * cexp(I * (angle + k));
        }
    }
    dwf_lattice *lattice = shared_lattice(small_dims);
    smear(lattice, psi, 1, 0);
    assert_fields_close(psi, expected);
    dwf_lattice_destroy(lattice);
}

enum { WIDE = 12 };

static void add_moments(const int x[4], const double *values, void *user)
{
    dwf_sum *moments = user;
    dwf_sum_add(&moments[0], values[0]);
    for (int mu = 0; mu < 3; mu++)
        dwf_sum_add(&moments[1], values[0] * pow(x[mu] - 0.5 * WIDE, 2));
    dwf_sum_add(&moments[2], values[0] * x[3]);
}

DEFINE_TEST(free_point_spreads_to_the_width_in_space_alone)
{
    const double width = 1.5;
    dwf_lattice *lattice = shared_lattice((int[4]){WIDE, WIDE, WIDE, 2});
    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_fermion *field = new_fermion(lattice, 1);
    assert_ok(dwf_source_point(field, (int[4]){WIDE / 2, WIDE / 2, WIDE / 2, 0}, 0, 0));
    assert_ok(dwf_smear_gaussian(field, gauge, dwf_boundary_periodic(), width, WIDE / 2));

    dwf_sum moments[3] = {0};
    assert_ok(dwf_fermion_export_sites(field, add_moments, moments, DWF_CALL_SERIAL));
    assert_ok(dwf_sum_over_ranks(test_comm(), moments, 3));
    assert_near(dwf_sum_value(&moments[0]), 1, 1e-14);
    assert_near(dwf_sum_value(&moments[1]), 1.5 * width * width, 1e-14);
    assert_near(dwf_sum_value(&moments[2]), 0, 0);
    dwf_fermion_destroy(field);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
}

DEFINE_TEST(bad_sources_and_smearing_are_refused)
{
    dwf_lattice *lattice = shared_lattice(small_dims);
    dwf_gauge *gauge = cold_gauge(lattice);
    dwf_fermion *field = new_fermion(lattice, 1), *five_d = new_fermion(lattice, 2);
    dwf_fermion *even = dwf_fermion_part(field, DWF_EVEN);
    const dwf_boundary periodic = dwf_boundary_periodic();
    const int origin[4] = {0};
    assert_ok(dwf_source_point(field, origin, 0, 0));
    assert_refused(dwf_source_point(field, (int[4]){0, 0, -1, 0}, 0, 0), "outside");
    assert_refused(dwf_source_point(field, origin, 4, 0), "spin 4");
    assert_refused(dwf_source_point(five_d, origin, 0, 0), "Ls = 2");
    assert_refused(dwf_source_z2_wall(field, 0, 0, 3, 1), "colour 3");
    assert_refused(dwf_source_z2_wall(field, LT, 0, 0, 1), "time 12");
    assert_refused(dwf_source_z2_wall(even, 0, 0, 0, 1), "parity");
    assert_refused(dwf_smear_gaussian(field, gauge, periodic, 4, 23), "at least 24");
    assert_refused(dwf_smear_gaussian(field, gauge, periodic, NAN, 0), "width");
    assert_refused(dwf_smear_gaussian(field, gauge, periodic, 1e9, 0), "100000");
    assert_refused(dwf_smear_gaussian(field, gauge, (dwf_boundary){0}, 1, 0), "boundary");
    assert_refused(dwf_smear_gaussian(even, gauge, periodic, 1, 0), "parity");
    assert_ok(dwf_smear_gaussian(field, gauge, periodic, 0, 0));
    double norm2 = 0;
    assert_ok(dwf_fermion_norm2(field, &norm2));
    assert_near(norm2, 1, 0);
    dwf_fermion_destroy(five_d);
    dwf_fermion_destroy(field);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(sources_light_the_right_sites_on_every_grid),
                                       TEST(smearing_is_gauge_covariant_and_the_same_on_every_grid),
                                       TEST(plane_waves_with_the_boundary_phases_are_eigenvectors),
                                       TEST(free_point_spreads_to_the_width_in_space_alone),
                                       TEST(bad_sources_and_smearing_are_refused)};
    return RUN_TESTS(tests, argc, argv);
}
