/* Sweeps over the links. Those of one direction and one parity share no plaquette, so they are
 * updated in place, in any order. */
#include "dwf/heatbath.h"

#include "core/memory.h"
#include "core/status.h"
#include "gauge/link_fields.h"
#include "gauge/link_update.h"
#include "lattice/su3.h"
#include "stencil/plan.h"

static const double MAX_BETA = 1e6;
/* Wide enough for links that were stored in single precision. */
static const double MAX_SU3_DISTANCE = 1e-4;

/* For an update of U_mu: the offsets of each other input nu. Input mu itself is read at n + nu and
 * n - nu, for the three others in turn. */
enum { HERE, UP_MU, DOWN_NU, UP_MU_DOWN_NU, SIDE_OFFSETS };
enum { PARALLEL_OFFSETS = 6 };

struct dwf_heatbath {
    dwf_gauge *gauge;
    dwf_field *links[4];
    dwf_stencil *stencils[4][2]; /* [mu][parity] */
    double beta;
    uint64_t seed;
    uint64_t su3_version; /* of links that are known to be in SU(3) */
};

typedef struct link_pass {
    const dwf_heatbath *heatbath;
    int mu;
    const uint64_t *sweep; /* NULL for overrelaxation */
} link_pass;

/* The sum A for which Re tr(U_mu A) adds up the link's six plaquettes. */
static dwf_link sum_staples(const dwf_site_run *run, int mu, int i)
{
    dwf_link sum = {0};
    for (int nu = 0, parallel = 0; nu < 4; nu++) {
        if (nu == mu)
            continue;
        const dwf_link over = dwf_link_product(dwf_run_in(run, nu, HERE, i), DWF_PLAIN,
                                               dwf_run_in(run, mu, parallel++, i), DWF_PLAIN);
        const dwf_link upper =
            dwf_link_product(dwf_run_in(run, nu, UP_MU, i), DWF_PLAIN, &over, DWF_ADJOINT);
        const dwf_link under = dwf_link_product(dwf_run_in(run, mu, parallel++, i), DWF_PLAIN,
                                                dwf_run_in(run, nu, UP_MU_DOWN_NU, i), DWF_PLAIN);
        const dwf_link lower =
            dwf_link_product(&under, DWF_ADJOINT, dwf_run_in(run, nu, DOWN_NU, i), DWF_PLAIN);
        dwf_link_add(&sum, &upper);
        dwf_link_add(&sum, &lower);
    }
    return sum;
}

/* A pass reads a link here and there in each site, which the processor does not foresee. */
static inline __attribute__((always_inline)) void prefetch_staples(const dwf_site_run *run, int mu,
                                                                   int i)
{
    for (int nu = 0; nu < 4; nu++)
        for (int offset = 0; offset < (nu == mu ? PARALLEL_OFFSETS : SIDE_OFFSETS); offset++)
            for (size_t line = 0; line < sizeof(dwf_link); line += 64)
                __builtin_prefetch((const char *)dwf_run_in(run, nu, offset, i) + line);
}

static void update_links(const dwf_site_run *run, void *user)
{
    const link_pass *pass = user;
    const dwf_heatbath *heatbath = pass->heatbath;
    for (int i = 0; i < run->count; i++) {
        const dwf_link staples = sum_staples(run, pass->mu, i);
        prefetch_staples(run, pass->mu, i + 1);
        if (pass->sweep) {
            const int x[4] = {run->x[0] + i * run->step, run->x[1], run->x[2], run->x[3]};
            dwf_random random = dwf_random_at(heatbath->gauge->lattice, heatbath->seed,
                                              DWF_RANDOM_HEATBATH_X + pass->mu, *pass->sweep, x);
            dwf_link_heatbath(dwf_run_out(run, 0, i), &staples, heatbath->beta, &random);
        } else {
            dwf_link_overrelax(dwf_run_out(run, 0, i), &staples);
        }
    }
}

static dwf_status plan_direction(dwf_heatbath *heatbath, int mu)
{
    int offsets[4][PARALLEL_OFFSETS][4] = {{{0}}};
    dwf_stencil_input inputs[4];
    for (int nu = 0, parallel = 0; nu < 4; nu++) {
        inputs[nu] = (dwf_stencil_input){.site_bytes = sizeof(dwf_link),
                                         .offset_count = nu == mu ? PARALLEL_OFFSETS : SIDE_OFFSETS,
                                         .offsets = (const int(*)[4])offsets[nu]};
        if (nu == mu)
            continue;
        offsets[nu][UP_MU][mu] = offsets[nu][UP_MU_DOWN_NU][mu] = 1;
        offsets[nu][DOWN_NU][nu] = offsets[nu][UP_MU_DOWN_NU][nu] = -1;
        offsets[mu][parallel++][nu] = 1;
        offsets[mu][parallel++][nu] = -1;
    }
    dwf_stencil_params params = {
        .kernel = update_links, .inputs = inputs, .input_count = 4, .output_count = 1};
    for (int parity = 0; parity < 2; parity++) {
        params.sites = parity == DWF_EVEN ? DWF_ON_EVEN_SITES : DWF_ON_ODD_SITES;
        DWF_TRY(dwf_stencil_create_own(&heatbath->stencils[mu][parity], heatbath->gauge->lattice,
                                       &params));
    }
    return DWF_OK;
}

/* Other links would be projected without a word, and a NaN would keep a draw from ending. */
static dwf_status check_links(dwf_heatbath *heatbath)
{
    if (heatbath->su3_version == heatbath->gauge->version)
        return DWF_OK;
    double unitarity = 0, determinant = 0;
    DWF_TRY(dwf_gauge_su3_distance(heatbath->gauge, &unitarity, &determinant));
    DWF_REQUIRE(unitarity <= MAX_SU3_DISTANCE && determinant <= MAX_SU3_DISTANCE,
                "the heatbath needs links in SU(3), but |U U^+ - 1| reaches %.3g and |det U - 1| "
                "reaches %.3g",
                unitarity, determinant);
    heatbath->su3_version = heatbath->gauge->version;
    return DWF_OK;
}

static dwf_status set_up(dwf_heatbath *heatbath, dwf_gauge *gauge, double beta, uint64_t seed)
{
    DWF_TRY(dwf_comm_agree(gauge->lattice->comm, dwf_allocated(heatbath)));
    *heatbath = (dwf_heatbath){.gauge = dwf_gauge_retain(gauge), .beta = beta, .seed = seed};
    DWF_TRY(check_links(heatbath));
    DWF_TRY(dwf_link_fields_create(heatbath->links, gauge));
    for (int mu = 0; mu < 4; mu++)
        DWF_TRY(plan_direction(heatbath, mu));
    return DWF_OK;
}

dwf_status dwf_heatbath_create(dwf_heatbath **heatbath, dwf_gauge *gauge, double beta,
                               uint64_t seed)
{
    DWF_REQUIRE(heatbath, "the place for the new heatbath is NULL");
    *heatbath = NULL;
    DWF_TRY(dwf_gauge_check(gauge));
    DWF_REQUIRE(beta >= 0 && beta <= MAX_BETA, "beta is %g: it must be from 0 to %g", beta,
                MAX_BETA);

    dwf_heatbath *made = dwf_allocate_zeroed(1, sizeof *made, "a heatbath");
    const dwf_status status = set_up(made, gauge, beta, seed);
    if (status == DWF_OK)
        *heatbath = made;
    else
        dwf_heatbath_destroy(made);
    return status;
}

void dwf_heatbath_destroy(dwf_heatbath *heatbath)
{
    if (!heatbath)
        return;
    for (int mu = 0; mu < 4; mu++)
        for (int parity = 0; parity < 2; parity++)
            dwf_stencil_destroy(heatbath->stencils[mu][parity]);
    dwf_link_fields_destroy(heatbath->links);
    dwf_gauge_destroy(heatbath->gauge);
    dwf_free(heatbath);
}

static dwf_status update_all(dwf_heatbath *heatbath, const uint64_t *sweep)
{
    DWF_REQUIRE(heatbath, "the heatbath is NULL");
    DWF_TRY(check_links(heatbath));
    for (int mu = 0; mu < 4; mu++)
        for (int parity = 0; parity < 2; parity++)
            DWF_TRY(dwf_stencil_apply(heatbath->stencils[mu][parity], &heatbath->links[mu],
                                      (const dwf_field *const *)heatbath->links,
                                      &(link_pass){heatbath, mu, sweep}, NULL));
    heatbath->su3_version = heatbath->gauge->version;
    return DWF_OK;
}

dwf_status dwf_heatbath_sweep(dwf_heatbath *heatbath, uint64_t sweep)
{
    return update_all(heatbath, &sweep);
}

dwf_status dwf_heatbath_overrelax(dwf_heatbath *heatbath)
{
    return update_all(heatbath, NULL);
}

typedef struct hot_start {
    const dwf_lattice *lattice;
    uint64_t seed;
} hot_start;

static void draw_site(const int x[4], double *values, void *user)
{
    const hot_start *start = user;
    dwf_random random = dwf_random_at(start->lattice, start->seed, DWF_RANDOM_HOT_START, 0, x);
    for (int mu = 0; mu < 4; mu++)
        ((dwf_link *)values)[mu] = dwf_link_random(&random);
}

dwf_status dwf_gauge_randomize(dwf_gauge *gauge, uint64_t seed)
{
    DWF_REQUIRE(gauge, "the gauge field is NULL");
    return dwf_gauge_import_sites(gauge, draw_site, &(hot_start){gauge->lattice, seed},
                                  DWF_CALL_THREADED);
}
