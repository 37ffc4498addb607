/* The links of each output site, as they multiply: adjoint on backward legs, with the boundary
 * phase, and times -1/2. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/status.h"
#include "dirac/hop.h"
#include "lattice/walk.h"

typedef struct derivation {
    const dwf_gauge *gauge;
    const dwf_boundary *boundary;
    const dwf_walk *walk, *other;
    const dwf_exchange *exchange;
    char *out;
    const dwf_fermion *like;
} derivation;

static void pack_links(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const derivation *self = context;
    for (int64_t i = begin; i < end; i++) {
        const dwf_halo_item item = self->walk->halo.sends[i];
        ((dwf_link *)self->exchange->send)[i] =
            self->gauge->links[self->other->site_at[item.site]][dwf_leg_axis(item.tag)];
    }
}

static const dwf_link *link_of_leg(const derivation *self, int64_t slot, int leg)
{
    const int32_t from = self->walk->steps[slot].neighbour[leg];
    if (dwf_leg_is_forward(leg))
        return &self->gauge->links[self->walk->site_at[slot]][dwf_leg_axis(leg)];
    if (from < 0)
        return (const dwf_link *)self->exchange->receive + ~from;
    return &self->gauge->links[self->other->site_at[from]][dwf_leg_axis(leg)];
}

static void derive_leg(double out[3][3][2], const dwf_link *link, dwf_complex phase,
                       bool is_forward)
{
    const double re = -0.5 * phase.re, im = -0.5 * phase.im;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            const dwf_complex u = is_forward ? link->u[row][column] : link->u[column][row];
            out[row][column][0] = re * u.re - im * u.im;
            out[row][column][1] = (re * u.im + im * u.re) * (is_forward ? 1 : -1);
        }
}

enum { REALS = DWF_LEGS * DWF_LINK_REALS };

/* A row times a half spinor, whose six parts stay below 2^15, must stay below 2^31. */
static void store_in_16_bits(char *out, const double *reals)
{
    const double longest_row = 26700;
    double most = DBL_MIN;
    for (const double *row = reals; row < reals + REALS; row += 6) {
        const double norm2 = row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3] +
                             row[4] * row[4] + row[5] * row[5];
        most = norm2 <= most ? most : isnan(most) ? most : norm2;
    }
    const float scale = (float)(sqrt(most) / longest_row);
    const double factor = isnormal(scale) ? 1.0 / scale : 0;
    int16_t *parts = (int16_t *)out;
    for (int i = 0; i < REALS; i++) {
        const double scaled = factor != 0 ? (i % 2 ? -factor : factor) * reals[i] : 0;
        parts[i] = (int16_t)(scaled + copysign(0.5, scaled));
    }
    memcpy(parts + REALS, &scale, sizeof scale);
}

static void store_site(char *out, const double *reals, dwf_precision precision)
{
    if (precision == DWF_DOUBLE)
        memcpy(out, reals, REALS * sizeof *reals);
    else if (precision == DWF_FIXED)
        store_in_16_bits(out, reals);
    else
        for (int i = 0; i < REALS; i++)
            ((float *)out)[i] = (float)reals[i];
}

static void derive_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;

    const derivation *self = context;
    const dwf_geometry *geometry = &self->gauge->lattice->geometry;
    for (int64_t slot = begin; slot < end; slot++) {
        int x[4];
        dwf_site_coords(geometry->local, self->walk->site_at[slot], x);
        double legs[DWF_LEGS][3][3][2];
        for (int leg = 0; leg < DWF_LEGS; leg++) {
            const int mu = dwf_leg_axis(leg);
            const bool is_forward = dwf_leg_is_forward(leg);
            const bool wraps =
                geometry->origin[mu] + x[mu] == (is_forward ? geometry->dims[mu] - 1 : 0);
            derive_leg(legs[leg], link_of_leg(self, slot, leg),
                       wraps ? self->boundary->phases[mu] : (dwf_complex){.re = 1}, is_forward);
        }
        store_site(self->out + slot * self->like->format.links_bytes, (const double *)legs,
                   self->like->precision);
    }
}

dwf_status dwf_links_derive(char *links, const dwf_fermion *like, const dwf_gauge *gauge,
                            const dwf_boundary *boundary)
{
    dwf_lattice *lattice = gauge->lattice;
    for (int parity = 0; parity < 2; parity++) {
        const dwf_walk *walk = &lattice->walks[parity];
        dwf_exchange *exchange = NULL;
        DWF_TRY(dwf_walk_exchange(lattice, parity, sizeof(dwf_link), &exchange));
        const derivation self = {.gauge = gauge,
                                 .boundary = boundary,
                                 .walk = walk,
                                 .other = &lattice->walks[!parity],
                                 .exchange = exchange,
                                 .out = links + parity * walk->sites * like->format.links_bytes,
                                 .like = like};
        const dwf_job job = {.context = &self,
                             .pack = {pack_links, {.end = walk->halo.send_count}},
                             .bulk = {derive_sites, walk->bulk},
                             .boundary = {derive_sites, walk->boundary},
                             .exchange = exchange,
                             .poll_items = 256};
        DWF_TRY(dwf_team_run(&lattice->team, &job, NULL));
    }
    return DWF_OK;
}
