/* The plaquette, the link trace and the distance from SU(3). */
#include "core/memory.h"
#include "core/status.h"
#include "gauge/link_fields.h"
#include "lattice/su3.h"
#include "stencil/plan.h"

/* The mean of the kernel's one sum, which gets `traces` traces from each site. */
static dwf_status mean_trace(const dwf_gauge *gauge, dwf_stencil_kernel kernel,
                             const dwf_stencil_input inputs[4], int traces, double *mean)
{
    DWF_TRY(dwf_gauge_check(gauge));
    DWF_REQUIRE(mean, "the place for the result is NULL");
    const dwf_stencil_params params = {
        .kernel = kernel, .inputs = inputs, .input_count = 4, .sum_count = 1};
    dwf_stencil *stencil = NULL;
    dwf_field *links[4] = {NULL};
    double sum = 0;
    dwf_status status = dwf_link_fields_create(links, gauge);
    if (status == DWF_OK)
        status = dwf_stencil_create_own(&stencil, gauge->lattice, &params);
    if (status == DWF_OK)
        status = dwf_stencil_apply(stencil, NULL, (const dwf_field *const *)links, NULL, &sum);
    if (status == DWF_OK)
        *mean = sum / (3.0 * traces * (double)gauge->lattice->geometry.sites);
    dwf_stencil_destroy(stencil);
    dwf_link_fields_destroy(links);
    return status;
}

/* U_mu(n) U_nu(n + mu). Offset nu of input mu is the site itself if nu = mu, and else n + nu. */
static dwf_link corner(const dwf_site_run *run, int mu, int nu, int i)
{
    return dwf_link_product(dwf_run_in(run, mu, mu, i), DWF_PLAIN, dwf_run_in(run, nu, mu, i),
                            DWF_PLAIN);
}

static void add_plaquettes(const dwf_site_run *run, void *user)
{
    (void)user;
    for (int i = 0; i < run->count; i++) {
        double sum = 0;
        for (int mu = 0; mu < 4; mu++)
            for (int nu = 0; nu < mu; nu++) {
                const dwf_link there = corner(run, mu, nu, i), back = corner(run, nu, mu, i);
                sum += dwf_link_dot(&there, &back);
            }
        dwf_sum_add(run->sums, sum);
    }
}

dwf_status dwf_gauge_plaquette(const dwf_gauge *gauge, double *plaquette)
{
    int offsets[4][4][4] = {{{0}}};
    dwf_stencil_input inputs[4];
    for (int mu = 0; mu < 4; mu++) {
        for (int nu = 0; nu < 4; nu++)
            offsets[mu][nu][nu] = nu != mu;
        inputs[mu] = (dwf_stencil_input){sizeof(dwf_link), 4, (const int(*)[4])offsets[mu]};
    }
    return mean_trace(gauge, add_plaquettes, inputs, 6, plaquette);
}

static void add_link_traces(const dwf_site_run *run, void *user)
{
    (void)user;
    for (int i = 0; i < run->count; i++) {
        double sum = 0;
        for (int mu = 0; mu < 4; mu++) {
            const dwf_link *link = dwf_run_in(run, mu, 0, i);
            sum += link->u[0][0].re + link->u[1][1].re + link->u[2][2].re;
        }
        dwf_sum_add(run->sums, sum);
    }
}

dwf_status dwf_gauge_link_trace(const dwf_gauge *gauge, double *link_trace)
{
    static const int here[1][4] = {{0}};
    const dwf_stencil_input input = {sizeof(dwf_link), 1, here};
    const dwf_stencil_input inputs[4] = {input, input, input, input};
    return mean_trace(gauge, add_link_traces, inputs, 4, link_trace);
}

/* Squared moduli, as their bits: these are in the same order as the numbers, with NaN on top. */
typedef struct distances {
    uint64_t unitarity, determinant;
} distances;

typedef union double_bits {
    double value;
    uint64_t bits;
} double_bits;

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t distance_bits(dwf_complex z, double target)
{
    z.re -= target;
    return (double_bits){.value = fabs(dwf_modulus2(z))}.bits;
}

static distances farther(distances a, distances b)
{
    return (distances){larger(a.unitarity, b.unitarity), larger(a.determinant, b.determinant)};
}

static distances link_distances(const dwf_link *link)
{
    const dwf_link square = dwf_link_product(link, DWF_PLAIN, link, DWF_ADJOINT);
    dwf_pair determinant = {0, 0};
    uint64_t unitarity = 0;
    for (int i = 0; i < 3; i++) {
        determinant += dwf_times(link->u[2][i], dwf_link_cross(link, i));
        for (int j = 0; j <= i; j++)
            unitarity = larger(unitarity, distance_bits(square.u[i][j], i == j));
    }
    return (distances){unitarity, distance_bits(dwf_complex_of(determinant), 1)};
}

typedef struct distance_search {
    const dwf_gauge *gauge;
    distances *farthest;
    pthread_mutex_t *lock;
} distance_search;

static void search_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const distance_search *search = context;
    distances farthest = {0, 0};
    for (int64_t site = begin; site < end; site++)
        for (int mu = 0; mu < 4; mu++)
            farthest = farther(farthest, link_distances(&search->gauge->links[site][mu]));
    pthread_mutex_lock(search->lock);
    *search->farthest = farther(*search->farthest, farthest);
    pthread_mutex_unlock(search->lock);
}

static dwf_status farthest_over_ranks(dwf_comm *comm, distances *farthest)
{
    const int ranks = dwf_comm_size(comm);
    distances *all = dwf_allocate(ranks, sizeof *all, "the ranks' distances from SU(3)");
    dwf_status status = dwf_comm_agree(comm, dwf_allocated(all));
    if (status == DWF_OK)
        status = dwf_comm_gather(comm, all, farthest, sizeof *all);
    for (int rank = 0; rank < ranks && status == DWF_OK; rank++)
        *farthest = farther(*farthest, all[rank]);
    dwf_free(all);
    return status;
}

dwf_status dwf_gauge_su3_distance(const dwf_gauge *gauge, double *unitarity, double *determinant)
{
    DWF_TRY(dwf_gauge_check(gauge));
    DWF_REQUIRE(unitarity && determinant, "the place for a result is NULL");
    const dwf_lattice *lattice = gauge->lattice;
    distances farthest = {0, 0};
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    dwf_team_for(&lattice->team, lattice->geometry.local_sites, search_sites,
                 &(distance_search){gauge, &farthest, &lock});
    pthread_mutex_destroy(&lock);
    DWF_TRY(farthest_over_ranks(lattice->comm, &farthest));
    *unitarity = sqrt((double_bits){.bits = farthest.unitarity}.value);
    *determinant = sqrt((double_bits){.bits = farthest.determinant}.value);
    return DWF_OK;
}
