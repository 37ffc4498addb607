#include "io/survey.h"

#include "io/payload.h"
#include "lattice/su3.h"

enum { COUNTS = sizeof(dwf_survey) / sizeof(int64_t) };

typedef union tally {
    dwf_survey survey;
    int64_t counts[COUNTS];
} tally;

typedef struct census {
    const dwf_gauge *gauge;
    _Atomic int64_t *counts;
} census;

static const double rounding_of_double = 1e-11;
static const double unitarity_limit[2] = {[DWF_DOUBLE] = 1e-8, [DWF_SINGLE] = 1e-4};
static const double third_row_limit[2] = {[DWF_DOUBLE] = 1e-12, [DWF_SINGLE] = 2e-6};

/* |U U^+ - 1| */
static double unitarity_error(const dwf_link *link)
{
    dwf_link excess = dwf_link_product(link, DWF_PLAIN, link, DWF_ADJOINT);
    for (int i = 0; i < 3; i++)
        excess.u[i][i].re -= 1;
    return sqrt(dwf_link_dot(&excess, &excess));
}

static void count_link(dwf_survey *survey, const dwf_link *link, int mu, int64_t slice)
{
    const double norm2 = dwf_link_dot(link, link);
    survey->not_finite += !isfinite(norm2);
    survey->zero += norm2 == 0;
    if (norm2 == 0)
        return;

    dwf_pair determinant_plus_one = {1, 0};
    double third_row_error2 = 0;
    for (int j = 0; j < 3; j++) {
        const dwf_complex cross = dwf_link_cross(link, j), stored = link->u[2][j];
        determinant_plus_one += dwf_times(stored, cross);
        third_row_error2 += dwf_modulus2((dwf_complex){stored.re - cross.re, stored.im + cross.im});
    }
    const double error = unitarity_error(link);
    survey->rounded += error > rounding_of_double;
    for (int precision = 0; precision < 2; precision++) {
        survey->not_unitary[precision] += !(error <= unitarity_limit[precision]);
        survey->need_third_row[precision] +=
            !(third_row_error2 <= third_row_limit[precision] * third_row_limit[precision]);
    }
    if (dwf_modulus2(dwf_complex_of(determinant_plus_one)) < 1e-6) {
        survey->negative[mu]++;
        survey->negative_moments[mu][0] += slice;
        survey->negative_moments[mu][1] += slice * slice;
    }
}

static void count_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const census *job = context;
    tally mine = {0};
    for (int64_t site = begin; site < end; site++) {
        int x[4];
        dwf_global_coords(&job->gauge->lattice->geometry, site, x);
        for (int mu = 0; mu < 4; mu++)
            count_link(&mine.survey, &job->gauge->links[site][mu], mu, x[mu]);
    }
    for (int i = 0; i < COUNTS; i++)
        job->counts[i] += mine.counts[i];
}

dwf_status dwf_survey_links(const dwf_gauge *gauge, dwf_survey *survey)
{
    const dwf_lattice *lattice = gauge->lattice;
    _Atomic int64_t counts[COUNTS] = {0};
    dwf_team_for(&lattice->team, lattice->geometry.local_sites, count_sites,
                 &(census){gauge, counts});
    tally total;
    for (int i = 0; i < COUNTS; i++)
        total.counts[i] = counts[i];
    const dwf_status status = dwf_comm_sum(lattice->comm, total.counts, COUNTS);
    *survey = total.survey;
    return status;
}

int dwf_survey_signed_slice(const dwf_survey *survey, const dwf_gauge *gauge, int mu)
{
    const dwf_geometry *geometry = &gauge->lattice->geometry;
    const int64_t count = survey->negative[mu], *moments = survey->negative_moments[mu];
    if (count != geometry->sites / geometry->dims[mu])
        return -1;
    /* They lie on one slice if their x_mu has no variance. */
    const int64_t slice = moments[0] / count;
    return moments[0] == count * slice && moments[1] == count * slice * slice ? (int)slice : -1;
}
