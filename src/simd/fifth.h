/* Applies a recurrence in s (fifth_table.h) in O(Ls). The lanes each hold a stretch of s: first
 * find the z that each would pass on if none entered it, then mix those into the z that does enter
 * each, and then run along all stretches at once. A z holds its parts as a packed chunk does. The
 * three colours go side by side, since each is one long chain, and they share the table. */
#include "simd/vector.h"

/* One chirality of one site. All but the pointers are constants wherever this is inlined. */
typedef struct stretch {
    real *out;
    const real *in;
    const vec *table;
    int chirality;
    bool ascends, is_complex;
} stretch;

INLINE const vec *entry_of(stretch at, int group, int which)
{
    return at.table + (DWF_FIFTH_VECTORS * group + which) * (at.is_complex ? 2 : 1);
}

/* c + x times an entry of the table; c may be left out. */
INLINE vec weigh_by(stretch at, const vec *entry, vec x, const vec *c)
{
    const vec sum = c ? vec_fma(entry[0], x, *c) : vec_mul(entry[0], x);
    return at.is_complex ? vec_fma(entry[1], vec_swap_halves(x), sum) : sum;
}

INLINE cvec load_row(stretch at, int group, int colour, bool packed)
{
    return cvec_load(at.in + group * GROUP_REALS, 2 * colour + at.chirality, packed);
}

/* A sum needs no order, so a wide chunk is weighed as it lies, and folded at the end. */
INLINE void find_leaving(vec z[3], stretch at, int groups)
{
    cvec sum[3];
    UNROLLED_FOR (c, 3)
        sum[c] = (cvec){vec_splat(0), vec_splat(0)};
    for (int group = 0; group + 1 < groups; group += 2) {
        const vec *first = entry_of(at, group, DWF_FIFTH_CARRY);
        const vec *second = entry_of(at, group + 1, DWF_FIFTH_CARRY);
        const vec re = vec_high_halves(first[0], second[0]);
        const vec im = vec_high_halves(first[at.is_complex], second[at.is_complex]);
        UNROLLED_FOR (c, 3) {
            const cvec x = load_row(at, group, c, false);
            sum[c] = cvec_add(sum[c], &re, x, 0, false, false);
            sum[c] = at.is_complex ? cvec_add(sum[c], &im, x, 1, false, false) : sum[c];
        }
    }
    UNROLLED_FOR (c, 3)
        z[c] = vec_add(vec_low_halves(sum[c].re, sum[c].im), vec_high_halves(sum[c].re, sum[c].im));
    if (groups % 2)
        UNROLLED_FOR (c, 3)
            z[c] = weigh_by(at, entry_of(at, groups - 1, DWF_FIFTH_CARRY),
                            load_row(at, groups - 1, c, true).re, &z[c]);
}

INLINE void mix_lanes(vec z[3], stretch at, int groups, int mixed_lanes)
{
    vec leaving[3] = {z[0], z[1], z[2]};
    UNROLLED_FOR (j, LANES)
        if (j == 0 || j < mixed_lanes)
            UNROLLED_FOR (c, 3) {
                leaving[c] = vec_rotate_lanes(leaving[c], at.ascends);
                z[c] = weigh_by(at, entry_of(at, groups, j), leaving[c], j ? &z[c] : NULL);
            }
}

INLINE vec recur(stretch at, int group, vec x, vec *z)
{
    const vec direct = weigh_by(at, entry_of(at, group, DWF_FIFTH_DIRECT), x, NULL);
    const vec out = weigh_by(at, entry_of(at, group, DWF_FIFTH_EMIT), *z, &direct);
    *z = weigh_by(at, entry_of(at, group, DWF_FIFTH_KEEP), *z, &x);
    return out;
}

INLINE void recur_in_chunk(vec z[3], stretch at, int group, bool streams, bool packed)
{
    cvec x[3];
    UNROLLED_FOR (c, 3) {
        x[c] = load_row(at, group, c, packed);
        if (packed) {
            x[c].re = recur(at, group, x[c].re, &z[c]);
            continue;
        }
        vec both[2] = {vec_low_halves(x[c].re, x[c].im), vec_high_halves(x[c].re, x[c].im)};
        UNROLLED_FOR (i, 2) {
            const int half = at.ascends ? i : 1 - i;
            both[half] = recur(at, group + half, both[half], &z[c]);
        }
        x[c] = (cvec){vec_low_halves(both[0], both[1]), vec_high_halves(both[0], both[1])};
    }
    UNROLLED_FOR (c, 3)
        cvec_store(at.out + group * GROUP_REALS, 2 * c + at.chirality, x[c], streams, packed);
}

INLINE void fifth_sites(stretch at, int64_t sites, int groups, int mixed_lanes, bool streams)
{
    const int pairs_end = groups / 2 * 2;
    for (int64_t site = 0; site < sites; site++) {
        vec z[3];
        find_leaving(z, at, groups);
        mix_lanes(z, at, groups, mixed_lanes);
        if (groups % 2 && !at.ascends)
            recur_in_chunk(z, at, pairs_end, streams, true);
        for (int group = 0; group < pairs_end; group += 2)
            recur_in_chunk(z, at, at.ascends ? group : pairs_end - 2 - group, streams, false);
        if (groups % 2 && at.ascends)
            recur_in_chunk(z, at, pairs_end, streams, true);
        at.in += groups * GROUP_REALS;
        at.out += groups * GROUP_REALS;
    }
}

INLINE void fifth_with(const dwf_run *run, const char *in, const dwf_fifth_table *table,
                       int chirality, bool ascends, bool is_complex)
{
    const stretch at = {
        (real *)run->out, (const real *)in, (const vec *)table->chirality[chirality].vectors,
        chirality,        ascends,          is_complex};
    const int mixed_lanes = table->chirality[chirality].mixed_lanes;
    /* Loops as short as the usual ones cost a third more unless they are unrolled. */
    UNROLLED_FOR (more, 3)
        if (!is_complex && run->format->groups == 2 + more) {
            fifth_sites(at, run->sites, 2 + more, mixed_lanes, run->streams);
            return;
        }
    fifth_sites(at, run->sites, run->format->groups, mixed_lanes, run->streams);
}

static void fifth(const dwf_run *run, const char *in, const dwf_fifth_table *table)
{
    UNROLLED_FOR (chirality, 2) {
        const bool ascends = table->chirality[chirality].ascends;
        if (table->is_complex && ascends)
            fifth_with(run, in, table, chirality, true, true);
        else if (table->is_complex)
            fifth_with(run, in, table, chirality, false, true);
        else if (ascends)
            fifth_with(run, in, table, chirality, true, false);
        else
            fifth_with(run, in, table, chirality, false, false);
    }
}
