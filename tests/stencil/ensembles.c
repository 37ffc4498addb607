/* The heatbath's distribution, against integrals and series. Each tolerance is about four standard
 * errors of its seeded sample. */
#include <math.h>

#include "gauge/link_update.h"
#include "stencil/links.h"

/* The mean of Re tr U / 3 under exp(beta Re tr U / 3), by Weyl's integral over the eigenvalues. */
static double one_link_mean(double beta)
{
    enum { POINTS = 64 };
    double weights = 0, traces = 0;
    for (int i = 0; i < POINTS; i++)
        for (int j = 0; j < POINTS; j++) {
            const double a = 2 * M_PI * i / POINTS, b = 2 * M_PI * j / POINTS, c = -a - b;
            const double trace = (cos(a) + cos(b) + cos(c)) / 3;
            const double vandermonde = sin((a - b) / 2) * sin((b - c) / 2) * sin((c - a) / 2);
            const double weight = vandermonde * vandermonde * exp(beta * trace);
            weights += weight;
            traces += weight * trace;
        }
    return traces / weights;
}

static double complex trace_of_product(const dwf_link *a, const dwf_link *b)
{
    double complex trace = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            trace += (a->u[i][j].re + I * a->u[i][j].im) * (b->u[j][i].re + I * b->u[j][i].im);
    return trace;
}

DEFINE_TEST(hot_links_have_the_moments_of_the_haar_measure)
{
    enum { SAMPLES = 100000 };
    dwf_random random = {.key = {{1}}};
    const dwf_link fixed = dwf_link_random(&random);
    double complex first = 0, square = 0, modulus2 = 0, cube = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const dwf_link link = dwf_link_random(&random);
        const double complex trace = trace_of_product(&link, &fixed);
        first += trace / SAMPLES;
        square += trace * trace / SAMPLES;
        modulus2 += trace * conj(trace) / SAMPLES;
        cube += trace * trace * trace / SAMPLES;
    }
    assert_near(cabs(first), 0, 0.01);
    assert_near(cabs(square), 0, 0.015);
    assert_near(creal(modulus2), 1, 0.013);
    assert_near(cabs(cube - 1), 0, 0.025);
}

DEFINE_TEST(one_link_follows_its_weight_at_any_coupling)
{
    enum { SAMPLES = 100000 };
    const double betas[] = {0, 1.5, 4, 12, 40}, tolerances[] = {0.003, 0.003, 0.004, 0.003, 0.0007};
    dwf_random random = {.key = {{2}}};
    const dwf_link staples = dwf_link_random(&random);
    for (int b = 0; b < 5; b++) {
        dwf_link link = dwf_link_random(&random);
        double mean = 0;
        for (int i = 0; i < SAMPLES; i++) {
            dwf_link_heatbath(&link, &staples, betas[b], &random);
            dwf_link_overrelax(&link, &staples);
            mean += creal(trace_of_product(&link, &staples)) / (3 * SAMPLES);
        }
        assert_near(mean, one_link_mean(betas[b]), tolerances[b]);
    }
}

enum { SITES = 4 * 4 * 4 * 4 };

static double mean_plaquette(double beta, bool starts_hot)
{
    enum { WARM_UP = 30, SWEEPS = 400 };
    dwf_lattice *lattice = private_lattice((int[4]){4, 4, 4, 4});
    dwf_gauge *gauge = starts_hot ? hot_gauge(lattice, 3) : cold_gauge(lattice);
    dwf_heatbath *heatbath = NULL;
    assert_ok(dwf_heatbath_create(&heatbath, gauge, beta, 3));
    double mean = 0;
    for (int sweep = 0; sweep < WARM_UP + SWEEPS; sweep++) {
        assert_ok(dwf_heatbath_sweep(heatbath, sweep));
        assert_ok(dwf_heatbath_overrelax(heatbath));
        if (sweep >= WARM_UP)
            mean += plaquette_of(gauge) / SWEEPS;
    }
    dwf_heatbath_destroy(heatbath);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
    return mean;
}

DEFINE_TEST(plaquette_follows_the_strong_coupling_series)
{
    /* One plaquette's own mean, and the four cubes that it lies on. */
    const double u = one_link_mean(2);
    assert_near(mean_plaquette(2, true), u + 4 * pow(u, 5), 0.0013);
}

DEFINE_TEST(plaquette_follows_the_weak_coupling_series)
{
    /* Equipartition gives a half to each of 24 (SITES - 1) Gaussian modes, and a quarter to each of
     * the 32 constant ones, whose action is quartic. The next order is that of infinite volume. */
    const double beta = 100;
    const double series = 1 - 2 * (1 - 1.0 / (3 * SITES)) / beta - 1.2208 / (beta * beta);
    assert_near(mean_plaquette(beta, false), series, 1e-4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(hot_links_have_the_moments_of_the_haar_measure),
                                       TEST(one_link_follows_its_weight_at_any_coupling),
                                       TEST(plaquette_follows_the_strong_coupling_series),
                                       TEST(plaquette_follows_the_weak_coupling_series)};
    return RUN_TESTS(tests, argc, argv);
}
