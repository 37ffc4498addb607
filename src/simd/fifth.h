/* Applies a recurrence in s (fifth_table.h) in O(Ls). The lanes each hold a stretch of s: first
 * find the z that each would pass on if none entered it, then mix those into the z that does enter
 * each, and then run along all stretches at once. Vectors hold one group, as [re, im]. */
#include "simd/vector.h"

enum { MOST_GROUPS = DWF_MAX_LS / LANES };

/* c + x times entry `index` of the table; c may be left out. */
INLINE vec weigh(const real *vectors, int index, vec x, const vec *c, bool is_complex)
{
    const real *entry = vectors + index * (is_complex ? 2 : 1) * VEC_REALS;
    const vec sum = c ? vec_fma(vec_load(entry), x, *c) : vec_mul(vec_load(entry), x);
    return is_complex ? vec_fma(vec_load(entry + VEC_REALS), vec_swap_halves(x), sum) : sum;
}

INLINE void load_groups(vec *x, const real *site, int row, int groups)
{
    UNROLLED_FOR (pair, groups / 2) {
        const cvec both = cvec_load(site + 2 * pair * GROUP_REALS, row, false);
        x[2 * pair] = vec_low_halves(both.re, both.im);
        x[2 * pair + 1] = vec_high_halves(both.re, both.im);
    }
    if (groups % 2)
        x[groups - 1] = cvec_load(site + (groups - 1) * GROUP_REALS, row, true).re;
}

INLINE void store_groups(real *site, int row, const vec *x, int groups, bool streams)
{
    UNROLLED_FOR (pair, groups / 2) {
        const vec even = x[2 * pair], odd = x[2 * pair + 1];
        const cvec both = {vec_low_halves(even, odd), vec_high_halves(even, odd)};
        cvec_store(site + 2 * pair * GROUP_REALS, row, both, streams, false);
    }
    if (groups % 2)
        cvec_store(site + (groups - 1) * GROUP_REALS, row, (cvec){x[groups - 1], x[groups - 1]},
                   streams, true);
}

INLINE vec entering_state(const vec *x, const real *vectors, int groups, int mixed_lanes,
                          bool ascends, bool is_complex)
{
    vec leaving = weigh(vectors, DWF_FIFTH_CARRY, x[0], NULL, is_complex);
    UNROLLED_FOR (i, groups - 1)
        leaving = weigh(vectors, DWF_FIFTH_VECTORS * (i + 1) + DWF_FIFTH_CARRY, x[i + 1], &leaving,
                        is_complex);
    vec z = leaving;
    UNROLLED_FOR (j, LANES)
        if (j == 0 || j < mixed_lanes) {
            leaving = vec_rotate_lanes(leaving, ascends);
            z = weigh(vectors, DWF_FIFTH_VECTORS * groups + j, leaving, j ? &z : NULL, is_complex);
        }
    return z;
}

INLINE void recur(vec *x, vec z, const real *vectors, int groups, bool ascends, bool is_complex)
{
    UNROLLED_FOR (i, groups) {
        const int group = ascends ? i : groups - 1 - i, first = DWF_FIFTH_VECTORS * group;
        const vec direct = weigh(vectors, first + DWF_FIFTH_DIRECT, x[group], NULL, is_complex);
        const vec fed = weigh(vectors, first + DWF_FIFTH_FEED, x[group], NULL, is_complex);
        x[group] = weigh(vectors, first + DWF_FIFTH_EMIT, z, &direct, is_complex);
        z = weigh(vectors, first + DWF_FIFTH_KEEP, z, &fed, is_complex);
    }
}

INLINE void fifth_rows(const dwf_run *run, const char *in, const dwf_fifth_table *table,
                       int chirality, int groups, bool ascends, bool is_complex)
{
    const real *restrict vectors = (const real *)table->chirality[chirality].vectors;
    const int mixed_lanes = table->chirality[chirality].mixed_lanes;
    const bool streams = run->streams;
    real *out = (real *)run->out;
    vec x[MOST_GROUPS];
    for (int64_t at = 0, end = run->sites * groups * GROUP_REALS; at < end;
         at += groups * GROUP_REALS)
        for (int row = chirality; row < DWF_ROWS; row += 2) {
            load_groups(x, (const real *)in + at, row, groups);
            const vec z = entering_state(x, vectors, groups, mixed_lanes, ascends, is_complex);
            recur(x, z, vectors, groups, ascends, is_complex);
            if (streams)
                store_groups(out + at, row, x, groups, true);
            else
                store_groups(out + at, row, x, groups, false);
        }
}

INLINE void fifth_sites(const dwf_run *run, const char *in, const dwf_fifth_table *table,
                        int groups)
{
    for (int chirality = 0; chirality < 2; chirality++) {
        const bool ascends = table->chirality[chirality].ascends;
        if (table->is_complex && ascends)
            fifth_rows(run, in, table, chirality, groups, true, true);
        else if (table->is_complex)
            fifth_rows(run, in, table, chirality, groups, false, true);
        else if (ascends)
            fifth_rows(run, in, table, chirality, groups, true, false);
        else
            fifth_rows(run, in, table, chirality, groups, false, false);
    }
}

/* With a constant count of groups a row stays in registers. */
static void fifth(const dwf_run *run, const char *in, const dwf_fifth_table *table)
{
    switch (run->format->groups) {
    case 2: fifth_sites(run, in, table, 2); break;
    case 3: fifth_sites(run, in, table, 3); break;
    case 4: fifth_sites(run, in, table, 4); break;
    case 6: fifth_sites(run, in, table, 6); break;
    case 8: fifth_sites(run, in, table, 8); break;
    default: fifth_sites(run, in, table, run->format->groups);
    }
}
