/* Gaussian smearing. */
#include "core/status.h"
#include "dirac/hop.h"
#include "gauge/link_fields.h"
#include "lattice/su3.h"
#include "stencil/plan.h"

#include "dwf/source.h"

/* Inputs 0 to 2 are the links in x, y and z, read here and behind. The fermion is read ahead and
 * behind in each of those directions, and last at the site itself. */
enum { FERMION = 3, FERMION_HERE = 6 };
static const int link_offsets[3][2][4] = {
    {{0}, {-1, 0, 0, 0}}, {{0}, {0, -1, 0, 0}}, {{0}, {0, 0, -1, 0}}};
static const int fermion_offsets[7][4] = {{1, 0, 0, 0}, {-1, 0, 0, 0}, {0, 1, 0, 0}, {0, -1, 0, 0},
                                          {0, 0, 1, 0}, {0, 0, -1, 0}, {0}};

typedef struct smearing {
    const int *dims;
    const dwf_complex *phases;
    double weight; /* of each neighbour */
    int vectors;   /* of colour, in a site */
    dwf_stencil *stencil;
    dwf_field *links[4], *fermions[2];
} smearing;

static dwf_link scaled(const dwf_link *link, dwf_mode mode, dwf_complex factor)
{
    dwf_link result;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            result.u[i][j] = dwf_complex_of(dwf_times(factor, dwf_link_element(link, mode, i, j)));
    return result;
}

/* The matrices that bring the six neighbours to site i, with their weight and phases. */
static void find_transports(dwf_link transports[6], const smearing *smear, const dwf_site_run *run,
                            int i)
{
    for (int mu = 0; mu < 3; mu++) {
        const int x = run->x[mu] + (mu == 0 ? i : 0);
        const dwf_complex inside = {smear->weight, 0};
        const dwf_complex across = dwf_complex_of(smear->weight * dwf_pair_of(smear->phases[mu]));
        transports[2 * mu] = scaled(dwf_run_in(run, mu, 0, i), DWF_PLAIN,
                                    x == smear->dims[mu] - 1 ? across : inside);
        transports[2 * mu + 1] =
            scaled(dwf_run_in(run, mu, 1, i), DWF_ADJOINT, x == 0 ? dwf_conjugate(across) : inside);
    }
}

static void smear_sites(const dwf_site_run *run, void *user)
{
    const smearing *smear = user;
    for (int i = 0; i < run->count; i++) {
        dwf_link transports[6];
        find_transports(transports, smear, run, i);
        const dwf_complex *here = dwf_run_in(run, FERMION, FERMION_HERE, i);
        dwf_complex *out = dwf_run_out(run, 0, i);
        for (int v = 0; v < 3 * smear->vectors; v += 3) {
            dwf_pair sum[3];
            for (int row = 0; row < 3; row++)
                sum[row] = (1 - 6 * smear->weight) * dwf_pair_of(here[v + row]);
            for (int leg = 0; leg < 6; leg++) {
                const dwf_complex *there = dwf_run_in(run, FERMION, leg, i);
                for (int column = 0; column < 3; column++)
                    for (int row = 0; row < 3; row++)
                        sum[row] += dwf_times(transports[leg].u[row][column], there[v + column]);
            }
            for (int row = 0; row < 3; row++)
                out[v + row] = dwf_complex_of(sum[row]);
        }
    }
}

static dwf_status set_up(smearing *smear, const dwf_gauge *gauge)
{
    const size_t site_bytes = smear->vectors * sizeof(dwf_complex[3]);
    dwf_stencil_input inputs[4] = {[FERMION] = {site_bytes, 7, fermion_offsets}};
    for (int mu = 0; mu < 3; mu++)
        inputs[mu] = (dwf_stencil_input){sizeof(dwf_link), 2, link_offsets[mu]};
    const dwf_stencil_params params = {
        .kernel = smear_sites, .inputs = inputs, .input_count = 4, .output_count = 1};
    DWF_TRY(dwf_stencil_create_own(&smear->stencil, gauge->lattice, &params));
    DWF_TRY(dwf_link_fields_create(smear->links, gauge));
    DWF_TRY(dwf_field_create(&smear->fermions[0], gauge->lattice, site_bytes));
    return dwf_field_create(&smear->fermions[1], gauge->lattice, site_bytes);
}

static dwf_status take_steps(smearing *smear, dwf_fermion *field, int steps)
{
    DWF_TRY(dwf_field_from_fermion(smear->fermions[0], field));
    for (int step = 0; step < steps; step++) {
        const dwf_field *inputs[4] = {smear->links[0], smear->links[1], smear->links[2],
                                      smear->fermions[step % 2]};
        DWF_TRY(
            dwf_stencil_apply(smear->stencil, &smear->fermions[1 - step % 2], inputs, smear, NULL));
    }
    return dwf_field_to_fermion(smear->fermions[steps % 2], field);
}

static dwf_status choose_steps(int *steps, double width)
{
    DWF_REQUIRE(width >= 0 && isfinite(width), "a smearing width of %g: it must be 0 or more",
                width);
    const double chosen = *steps == 0 ? ceil(3 * width * width) : *steps;
    DWF_REQUIRE(chosen >= 0 && chosen <= DWF_MAX_SMEARING_STEPS,
                "smearing to width %g in %.0f steps: there can be from 0 to %d", width, chosen,
                DWF_MAX_SMEARING_STEPS);
    DWF_REQUIRE(chosen >= 1.5 * width * width,
                "smearing to width %g diverges in %.0f steps: it needs at least %.0f", width,
                chosen, ceil(1.5 * width * width));
    *steps = (int)chosen;
    return DWF_OK;
}

dwf_status dwf_smear_gaussian(dwf_fermion *field, const dwf_gauge *gauge, dwf_boundary boundary,
                              double width, int steps)
{
    DWF_REQUIRE(field, "the field to smear is NULL");
    DWF_TRY(dwf_gauge_check(gauge));
    const dwf_fermion_info info = dwf_fermion_describe(field);
    DWF_REQUIRE(info.lattice == gauge->lattice,
                "the field and the links are on different lattices");
    DWF_REQUIRE(info.parity == DWF_WHOLE, "smearing needs a whole field, not one parity");
    DWF_TRY(dwf_boundary_check(&boundary));
    DWF_TRY(choose_steps(&steps, width));
    if (steps == 0)
        return DWF_OK;

    smearing smear = {.dims = gauge->lattice->geometry.dims,
                      .phases = boundary.phases,
                      .weight = width * width / (4.0 * steps),
                      .vectors = 4 * info.ls};
    dwf_status status = set_up(&smear, gauge);
    if (status == DWF_OK)
        status = take_steps(&smear, field, steps);
    dwf_stencil_destroy(smear.stencil);
    dwf_link_fields_destroy(smear.links);
    dwf_field_destroy(smear.fermions[0]);
    dwf_field_destroy(smear.fermions[1]);
    return status;
}
