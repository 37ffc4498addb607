/* Applies a recurrence in s (fifth_table.h) in O(Ls). The lanes each hold a stretch of s: first
 * find the z that each would pass on if none entered it, then mix those into the z that does enter
 * each, and then run along all stretches at once. Vectors hold one group, as [re, im]. */
#include "simd/vector.h"

enum { MOST_GROUPS = DWF_MAX_LS / LANES };

/* c + x times entry `index` of the table; c may be left out. */
INLINE vec weigh(const vec *vectors, int index, vec x, const vec *c, bool is_complex)
{
    const vec *entry = vectors + index * (is_complex ? 2 : 1);
    const vec sum = c ? vec_fma(entry[0], x, *c) : vec_mul(entry[0], x);
    return is_complex ? vec_fma(entry[1], vec_swap_halves(x), sum) : sum;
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

INLINE vec leaving_state(const vec *x, const vec *vectors, int groups, bool is_complex)
{
    vec z = weigh(vectors, DWF_FIFTH_CARRY, x[0], NULL, is_complex);
    UNROLLED_FOR (i, groups - 1)
        z = weigh(vectors, DWF_FIFTH_VECTORS * (i + 1) + DWF_FIFTH_CARRY, x[i + 1], &z, is_complex);
    return z;
}

/* The three colours go side by side, since each is one long chain, and they share the table. */
INLINE void fifth_colours(real *out, const real *in, const vec *vectors, int chirality, int groups,
                          int mixed_lanes, bool streams, bool ascends, bool is_complex)
{
    vec x[3][MOST_GROUPS], leaving[3], z[3];
    UNROLLED_FOR (c, 3) {
        load_groups(x[c], in, 2 * c + chirality, groups);
        leaving[c] = leaving_state(x[c], vectors, groups, is_complex);
    }
    UNROLLED_FOR (j, LANES) {
        if (j > 0 && j >= mixed_lanes)
            break;
        UNROLLED_FOR (c, 3) {
            leaving[c] = vec_rotate_lanes(leaving[c], ascends);
            z[c] = weigh(vectors, DWF_FIFTH_VECTORS * groups + j, leaving[c], j ? &z[c] : NULL,
                         is_complex);
        }
    }
    UNROLLED_FOR (i, groups)
        UNROLLED_FOR (c, 3) {
            const int group = ascends ? i : groups - 1 - i, first = DWF_FIFTH_VECTORS * group;
            const vec y = x[c][group];
            const vec direct = weigh(vectors, first + DWF_FIFTH_DIRECT, y, NULL, is_complex);
            const vec fed = weigh(vectors, first + DWF_FIFTH_FEED, y, NULL, is_complex);
            x[c][group] = weigh(vectors, first + DWF_FIFTH_EMIT, z[c], &direct, is_complex);
            z[c] = weigh(vectors, first + DWF_FIFTH_KEEP, z[c], &fed, is_complex);
        }
    if (streams)
        UNROLLED_FOR (c, 3)
            store_groups(out, 2 * c + chirality, x[c], groups, true);
    else
        UNROLLED_FOR (c, 3)
            store_groups(out, 2 * c + chirality, x[c], groups, false);
}

INLINE void fifth_rows(const dwf_run *run, const char *in, const dwf_fifth_table *table,
                       int chirality, int groups, bool ascends, bool is_complex)
{
    const vec *vectors = (const vec *)table->chirality[chirality].vectors;
    const int mixed_lanes = table->chirality[chirality].mixed_lanes;
    const bool streams = run->streams;
    real *out = (real *)run->out;
    for (int64_t at = 0, end = run->sites * groups * GROUP_REALS; at < end;
         at += groups * GROUP_REALS)
        fifth_colours(out + at, (const real *)in + at, vectors, chirality, groups, mixed_lanes,
                      streams, ascends, is_complex);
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
