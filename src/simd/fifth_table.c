#include "simd/fifth_table.h"

#include <float.h>
#include <math.h>

dwf_recurrence dwf_recurrence_adjoint(const dwf_recurrence *recurrence, int ls)
{
    dwf_recurrence adjoint = {.ascends = !recurrence->ascends};
    for (int s = 0; s < ls; s++) {
        adjoint.at[s].direct = conj(recurrence->at[s].direct);
        adjoint.at[s].emit = conj(recurrence->at[s].feed);
        adjoint.at[s].feed = conj(recurrence->at[s].emit);
        adjoint.at[s].keep = conj(recurrence->at[s].keep);
    }
    return adjoint;
}

static int64_t chirality_bytes(const dwf_format *format)
{
    const int64_t vector_bytes = 4 * format->lanes * format->real_bytes;
    return 2 * vector_bytes * (DWF_FIFTH_VECTORS * format->groups + format->lanes);
}

int64_t dwf_fifth_table_bytes(const dwf_format *format)
{
    return 2 * chirality_bytes(format);
}

typedef struct writer {
    const dwf_format *format;
    char *vectors;
    bool is_complex;
} writer;

static void set_lane(const writer *self, int vector, int lane, double complex value)
{
    const int half_vector = 2 * self->format->lanes, parts = self->is_complex ? 2 : 1;
    for (int i = 0; i < 4 * parts; i++) {
        const int spin = i % 2, half = i / 2 % 2, part = i / 4;
        const int at = ((vector * parts + part) * 2 + half) * half_vector + 2 * lane + spin;
        const double number = part == 0 ? creal(value) : half ? cimag(value) : -cimag(value);
        if (self->format->real_bytes == sizeof(float))
            ((float *)self->vectors)[at] = (float)number;
        else
            ((double *)self->vectors)[at] = number;
    }
}

/* Returns what the lane keeps of the z that enters it. Padding passes z on untouched. */
static double complex fill_lane(const writer *self, const dwf_recurrence *recurrence, int lane)
{
    const int groups = self->format->groups;
    double complex kept = 1;
    for (int from_last = 0; from_last < groups; from_last++) {
        const int group = recurrence->ascends ? groups - 1 - from_last : from_last;
        const int s = lane * groups + group, first = DWF_FIFTH_VECTORS * group;
        const bool is_padding = s >= self->format->ls;
        const double complex keep = is_padding ? 1 : recurrence->at[s].keep;
        set_lane(self, first + DWF_FIFTH_DIRECT, lane, is_padding ? 0 : recurrence->at[s].direct);
        set_lane(self, first + DWF_FIFTH_EMIT, lane, is_padding ? 0 : recurrence->at[s].emit);
        set_lane(self, first + DWF_FIFTH_KEEP, lane, keep);
        set_lane(self, first + DWF_FIFTH_CARRY, lane, kept);
        kept *= keep;
    }
    return kept;
}

static double negligible(const dwf_format *format)
{
    return (format->real_bytes == sizeof(float) ? FLT_EPSILON : DBL_EPSILON) / 16;
}

/* A feed of zero cannot be scaled to 1. Where z must pass through it, it is made negligible. */
static dwf_recurrence with_unit_feeds(const dwf_format *format, const dwf_recurrence *given)
{
    const int ls = format->ls;
    double most = 0;
    for (int s = 0; s < ls; s++)
        most = fmax(most, cabs(given->at[s].feed));
    double complex feeds[DWF_MAX_LS];
    for (int s = 0; s < ls; s++) {
        const double least = negligible(format) * most * cabs(given->at[s].keep);
        feeds[s] = cabs(given->at[s].feed) < least ? least : given->at[s].feed;
    }
    dwf_recurrence scaled = *given;
    for (int s = 0; s < ls; s++) {
        const double complex before = feeds[(s + (given->ascends ? ls - 1 : 1)) % ls];
        scaled.at[s].emit *= before;
        scaled.at[s].keep *= feeds[s] != 0 ? before / feeds[s] : 0;
        scaled.at[s].feed = 1;
    }
    return scaled;
}

/* Returns how many mixing vectors matter. */
static int fill_chirality(const writer *self, const dwf_recurrence *given)
{
    const dwf_recurrence scaled = with_unit_feeds(self->format, given), *recurrence = &scaled;
    const int lanes = self->format->lanes, back = recurrence->ascends ? lanes - 1 : 1;
    double complex kept[DWF_MOST_LANES], round_trip = 1;
    for (int lane = 0; lane < lanes; lane++) {
        kept[lane] = fill_lane(self, recurrence, lane);
        round_trip *= kept[lane];
    }
    double largest_emit = 0, least_direct = INFINITY;
    for (int s = 0; s < self->format->ls; s++) {
        largest_emit = fmax(largest_emit, cabs(scaled.at[s].emit));
        least_direct = fmin(least_direct, cabs(scaled.at[s].direct));
    }
    const double largest_ratio = largest_emit / fmax(least_direct, DBL_MIN);
    int mixed_lanes = 1;
    for (int lane = 0; lane < lanes; lane++) {
        double complex weight = 1;
        for (int j = 0, source = lane; j < lanes; j++) {
            set_lane(self, DWF_FIFTH_VECTORS * self->format->groups + j, lane,
                     weight / (1 - round_trip));
            if (j >= mixed_lanes && cabs(weight) * largest_ratio > negligible(self->format))
                mixed_lanes = j + 1;
            source = (source + back) % lanes;
            weight *= kept[source];
        }
    }
    return mixed_lanes;
}

dwf_fifth_table dwf_fifth_table_fill(char *room, const dwf_format *format,
                                     const dwf_recurrence by_chirality[2])
{
    dwf_fifth_table table = {.upper_ascends = by_chirality[0].ascends};
    for (int chirality = 0; chirality < 2; chirality++)
        for (int s = 0; s < format->ls; s++) {
            const dwf_recurrence *r = &by_chirality[chirality];
            table.is_complex |= cimag(r->at[s].direct) != 0 || cimag(r->at[s].emit) != 0 ||
                                cimag(r->at[s].feed) != 0 || cimag(r->at[s].keep) != 0;
        }
    for (int chirality = 0; chirality < 2; chirality++) {
        const writer self = {format, room + chirality * chirality_bytes(format), table.is_complex};
        const int mixed_lanes = fill_chirality(&self, &by_chirality[chirality]);
        table.mixed_lanes = mixed_lanes > table.mixed_lanes ? mixed_lanes : table.mixed_lanes;
        table.vectors[chirality] = self.vectors;
    }
    return table;
}
