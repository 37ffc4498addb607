/* The links of each output site, as they multiply: adjoint on backward legs, with the boundary
 * phase, and times -1/2. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "core/status.h"
#include "dirac/hop.h"
#include "dirac/legs.h"

typedef struct derivation {
    dwf_legs legs; /* first, since it is the context of derive_sites */
    const dwf_boundary *boundary;
    char *out;
    const dwf_fermion *like;
} derivation;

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

/* A row times a half spinor, whose six parts stay below 2^15, must stay below 2^31. */
static void store_in_16_bits(char *out, const double *reals, int count)
{
    const double longest_row = 26700;
    double most = DBL_MIN;
    for (const double *row = reals; row < reals + count; row += 6) {
        const double norm2 = row[0] * row[0] + row[1] * row[1] + row[2] * row[2] + row[3] * row[3] +
                             row[4] * row[4] + row[5] * row[5];
        most = norm2 <= most ? most : isnan(most) ? most : norm2;
    }
    const float scale = (float)(sqrt(most) / longest_row);
    const double factor = isnormal(scale) ? 1.0 / scale : 0;
    int16_t *parts = (int16_t *)out;
    for (int i = 0; i < count; i++) {
        const double scaled = factor != 0 ? (i % 2 ? -factor : factor) * reals[i] : 0;
        parts[i] = (int16_t)(scaled + copysign(0.5, scaled));
    }
    memcpy(parts + count, &scale, sizeof scale);
}

static void store_site(char *out, const double *reals, int count, dwf_precision precision)
{
    if (precision == DWF_DOUBLE)
        memcpy(out, reals, count * sizeof *reals);
    else if (precision == DWF_FIXED)
        store_in_16_bits(out, reals, count);
    else
        for (int i = 0; i < count; i++)
            ((float *)out)[i] = (float)reals[i];
}

static void derive_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const derivation *self = context;
    const dwf_geometry *geometry = &self->like->lattice->geometry;
    const dwf_walk *walk = &self->like->lattice->walks[self->legs.parity];
    const bool is_temporal = self->legs.rotation;
    for (int64_t slot = begin; slot < end; slot++) {
        int x[4];
        dwf_site_coords(geometry->local, walk->site_at[slot], x);
        const bool has_unit_time =
            is_temporal && walk->wraps_before[slot + 1] == walk->wraps_before[slot];
        const int first = has_unit_time ? DWF_TIME_LEGS : 0;
        double legs[DWF_LEGS][3][3][2];
        for (int leg = first; leg < DWF_LEGS; leg++) {
            const int mu = dwf_leg_axis(leg);
            const bool is_forward = dwf_leg_is_forward(leg);
            const bool wraps =
                geometry->origin[mu] + x[mu] == (is_forward ? geometry->dims[mu] - 1 : 0);
            dwf_link room;
            derive_leg(legs[leg], dwf_legs_link(&self->legs, slot, leg, &room),
                       wraps ? self->boundary->phases[mu] : (dwf_complex){.re = 1}, is_forward);
        }
        store_site(self->out + dwf_walk_links_offset(walk, &self->like->format, is_temporal, slot),
                   (const double *)(legs + first), (DWF_LEGS - first) * DWF_LINK_REALS,
                   self->like->precision);
    }
}

int64_t dwf_links_bytes(const dwf_fermion *like, bool is_temporal)
{
    const dwf_geometry *geometry = &like->lattice->geometry;
    const int slices = geometry->local[3], first = geometry->origin[3];
    const int unit_slices = slices - (first == 0) - (first + slices == geometry->dims[3]);
    const int64_t unit_sites = is_temporal ? geometry->local_sites / slices * unit_slices : 0;
    return geometry->local_sites * like->format.links_bytes -
           unit_sites * dwf_time_links_bytes(&like->format);
}

dwf_status dwf_links_derive(char *links, const dwf_fermion *like, const dwf_gauge *gauge,
                            const dwf_link *rotation, const dwf_boundary *boundary)
{
    for (int parity = 0; parity < 2; parity++) {
        derivation self = {.legs = {.gauge = gauge, .rotation = rotation, .parity = parity},
                           .boundary = boundary,
                           .out = links + parity * dwf_links_bytes(like, rotation) / 2,
                           .like = like};
        DWF_TRY(dwf_legs_visit(&self.legs, derive_sites));
    }
    return DWF_OK;
}
