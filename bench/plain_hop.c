/* A site's eight links may belong to other ranks. So each rank adds the terms whose links it holds
 * to one global sum, the overlap of a random probe with (plain result - library's result). */
#include "plain_hop.h"

#include <complex.h>
#include <math.h>

#include "common/fixture.h"
#include "subset.h"

enum { SAMPLE_SITES = 256, SAMPLE_SEED = 903 };
enum { OVERLAP_RE, OVERLAP_IM, NORM2, SUM_COUNT };

/* Row r of gamma_mu has one element, in column GAMMA_COLUMN[mu][r]. */
static const int GAMMA_COLUMN[4][4] = {{3, 2, 1, 0}, {3, 2, 1, 0}, {2, 3, 0, 1}, {2, 3, 0, 1}};
static const double complex GAMMA_VALUE[4][4] = {
    {I, I, -I, -I}, {-1, 1, 1, -1}, {I, -I, -I, I}, {1, 1, 1, 1}};

typedef struct hop_check {
    const bench_run *run;
    int ls;
    dwf_mode mode;
    dwf_sum sums[SUM_COUNT];
} hop_check;

static bool is_sampled(const hop_check *check, uint64_t n)
{
    const double share = 2.0 * SAMPLE_SITES / (double)check->run->info.sites;
    return fabs(fixture_uniform(SAMPLE_SEED, n)) <= share;
}

static double complex component(uint64_t seed, uint64_t n, int ls, int s, int spin, int colour)
{
    return fixture_fermion(seed, n, ls, s, spin, colour, 0) +
           I * fixture_fermion(seed, n, ls, s, spin, colour, 1);
}

static void add_overlap(hop_check *check, uint64_t n, int s, int spin, int colour,
                        double complex value)
{
    const double complex term = conj(component(PROBE_SEED, n, check->ls, s, spin, colour)) * value;
    dwf_sum_add(&check->sums[OVERLAP_RE], creal(term));
    dwf_sum_add(&check->sums[OVERLAP_IM], cimag(term));
}

/* Adds -1/2 (1 -+ gamma_mu) U psi(from) at site `to`; U is the link's adjoint on a backward leg. */
static void add_leg(hop_check *check, uint64_t to, uint64_t from, int mu, bool forward,
                    const double *link)
{
    const double sign = forward == (check->mode == DWF_PLAIN) ? -1 : 1;
    for (int i = 0; i < 12 * check->ls; i++) {
        const int s = i / 12, spin = i / 3 % 4, row = i % 3;
        double complex value = 0;
        for (int column = 0; column < 3; column++) {
            const int at = 2 * (forward ? 3 * row + column : 3 * column + row);
            const double complex u = link[at] + I * (forward ? link[at + 1] : -link[at + 1]);
            value += u * (component(SOURCE_SEED, from, check->ls, s, spin, column) +
                          sign * GAMMA_VALUE[mu][spin] *
                              component(SOURCE_SEED, from, check->ls, s, GAMMA_COLUMN[mu][spin],
                                        column));
        }
        add_overlap(check, to, s, spin, row, -0.5 * value);
    }
}

static void add_links(const int x[4], const double *links, void *user)
{
    hop_check *check = user;
    const int *dims = check->run->info.dims;
    const bool is_even = (x[0] + x[1] + x[2] + x[3]) % 2 == 0;
    for (int mu = 0; mu < 4; mu++, links += LINK_REALS) {
        int y[4] = {x[0], x[1], x[2], x[3]};
        y[mu] = (y[mu] + 1) % dims[mu];
        const uint64_t even = site_number(dims, is_even ? x : y);
        if (is_sampled(check, even))
            add_leg(check, even, site_number(dims, is_even ? y : x), mu, is_even, links);
    }
}

static void subtract_result(const int x[4], const double *values, void *user)
{
    hop_check *check = user;
    const uint64_t n = site_number(check->run->info.dims, x);
    if (!is_sampled(check, n))
        return;
    for (int i = 0; i < 12 * check->ls; i++, values += 2) {
        add_overlap(check, n, i / 12, i / 3 % 4, i % 3, -(values[0] + I * values[1]));
        dwf_sum_add(&check->sums[NORM2], values[0] * values[0] + values[1] * values[1]);
    }
}

double plain_hop_error(const bench_run *run, dwf_mode mode, const dwf_fermion *out)
{
    hop_check check = {.run = run, .ls = run->config->lattice.ls, .mode = mode};
    require(dwf_gauge_export_sites(run->gauge, add_links, &check, DWF_CALL_SERIAL));
    require(dwf_fermion_export_sites(out, subtract_result, &check, DWF_CALL_SERIAL));
    require(dwf_sum_over_ranks(run->info.comm, check.sums, SUM_COUNT));
    return hypot(dwf_sum_value(&check.sums[OVERLAP_RE]), dwf_sum_value(&check.sums[OVERLAP_IM])) /
           sqrt(dwf_sum_value(&check.sums[NORM2]));
}
