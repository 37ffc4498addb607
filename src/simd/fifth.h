/* Applies a recurrence in s (fifth_table.h) in O(Ls). The lanes each hold a stretch of s: first
 * find the z that each would pass on if none entered it, then mix those into the z that does enter
 * each, and then run along all stretches at once. A z holds its parts as a packed chunk does. The
 * six rows go side by side, since each is one long chain. */
#include "simd/vector.h"

/* One site. The flags are constants wherever this is inlined. */
typedef struct stretch {
    const dwf_task *task;
    real *out;
    const real *in[DWF_MOST_FIFTH_TERMS];
    real factors[DWF_MOST_FIFTH_TERMS];
    const vec *tables[2];
    int groups, count;
    bool upper_ascends, is_complex, combines;
} stretch;

INLINE bool row_ascends(stretch at, int row)
{
    return at.upper_ascends == (row % 2 == 0);
}

INLINE const vec *entry_of(stretch at, int row, int group, int which)
{
    return at.tables[row % 2] + (DWF_FIFTH_VECTORS * group + which) * (at.is_complex ? 2 : 1);
}

/* c + x times an entry of the table; c may be left out. */
INLINE vec times_entry(stretch at, const vec *entry, vec x, const vec *c)
{
    const vec sum = c ? vec_fma(entry[0], x, *c) : vec_mul(entry[0], x);
    return at.is_complex ? vec_fma(entry[1], vec_swap_halves(x), sum) : sum;
}

INLINE cvec load_row(stretch at, int row, int group, bool packed)
{
    return cvec_load(at.in[0] + group * GROUP_REALS, row, packed);
}

/* A sum needs no order, so a wide chunk is weighed as it lies, and folded at the end. */
INLINE void carry_wide_chunk(cvec sum[DWF_ROWS], stretch at, int group, bool is_first)
{
    UNROLLED_FOR (row, DWF_ROWS) {
        const vec *first = entry_of(at, row, group, DWF_FIFTH_CARRY);
        const vec *second = entry_of(at, row, group + 1, DWF_FIFTH_CARRY);
        const vec re = vec_high_halves(first[0], second[0]);
        const vec im = vec_high_halves(first[at.is_complex], second[at.is_complex]);
        const cvec x = load_row(at, row, group, false);
        sum[row] = is_first ? (cvec){vec_mul(re, x.re), vec_mul(re, x.im)}
                            : cvec_add(sum[row], &re, x, 0, false, false);
        sum[row] = at.is_complex ? cvec_add(sum[row], &im, x, 1, false, false) : sum[row];
    }
}

INLINE void find_leaving(vec z[DWF_ROWS], stretch at)
{
    UNROLLED_FOR (row, DWF_ROWS)
        z[row] = vec_splat(0);
    if (at.groups > 1) {
        cvec sum[DWF_ROWS];
        carry_wide_chunk(sum, at, 0, true);
        for (int group = 2; group + 1 < at.groups; group += 2)
            carry_wide_chunk(sum, at, group, false);
        UNROLLED_FOR (row, DWF_ROWS)
            z[row] = vec_add(vec_low_halves(sum[row].re, sum[row].im),
                             vec_high_halves(sum[row].re, sum[row].im));
    }
    if (at.groups % 2)
        UNROLLED_FOR (row, DWF_ROWS)
            z[row] = times_entry(at, entry_of(at, row, at.groups - 1, DWF_FIFTH_CARRY),
                                 load_row(at, row, at.groups - 1, true).re, &z[row]);
}

INLINE void mix_lanes(vec z[DWF_ROWS], stretch at, int mixed_lanes)
{
    vec leaving[DWF_ROWS];
    UNROLLED_FOR (j, LANES)
        if (j == 0 || j < mixed_lanes)
            UNROLLED_FOR (row, DWF_ROWS) {
                leaving[row] = vec_rotate_lanes(j ? leaving[row] : z[row], row_ascends(at, row));
                z[row] = times_entry(at, entry_of(at, row, at.groups, j), leaving[row],
                                     j ? &z[row] : NULL);
            }
}

INLINE vec recur(stretch at, int row, int group, vec x, vec *z)
{
    const vec direct = times_entry(at, entry_of(at, row, group, DWF_FIFTH_DIRECT), x, NULL);
    const vec out = times_entry(at, entry_of(at, row, group, DWF_FIFTH_EMIT), *z, &direct);
    *z = times_entry(at, entry_of(at, row, group, DWF_FIFTH_KEEP), *z, &x);
    return out;
}

INLINE cvec recur_in_chunk(stretch at, int row, int group, vec *z, bool packed)
{
    const cvec x = load_row(at, row, group, packed);
    if (packed)
        return (cvec){recur(at, row, group, x.re, z), x.im};
    vec both[2] = {vec_low_halves(x.re, x.im), vec_high_halves(x.re, x.im)};
    UNROLLED_FOR (i, 2) {
        const int half = row_ascends(at, row) ? i : 1 - i;
        both[half] = recur(at, row, group + half, both[half], z);
    }
    return (cvec){vec_low_halves(both[0], both[1]), vec_high_halves(both[0], both[1])};
}

/* The rows of one chirality in one chunk. */
typedef struct colours {
    cvec of[3];
} colours;

INLINE void add_other_terms(colours *x, vec squares[3], stretch at, int group, int chirality,
                            bool packed)
{
    const vec first = vec_splat(at.factors[0]);
    UNROLLED_FOR (c, 3)
        x->of[c] = (cvec){vec_mul(first, x->of[c].re), vec_mul(first, x->of[c].im)};
    UNROLLED_FOR (k, DWF_MOST_FIFTH_TERMS)
        if (k > 0 && k < at.count) {
            const vec factor = vec_splat(at.factors[k]);
            const real *term = at.in[k] + group * GROUP_REALS;
            const int bytes = GROUP_BYTES / (1 + packed);
            prefetch_ahead(&at.task->in[k], (const char *)term + chirality * bytes, bytes);
            UNROLLED_FOR (c, 3)
                x->of[c] = cvec_add(x->of[c], &factor, cvec_load(term, 2 * c + chirality, packed),
                                    0, false, packed);
        }
    UNROLLED_FOR (c, 3) {
        squares[c] = vec_fma(x->of[c].re, x->of[c].re, squares[c]);
        squares[c] = packed ? squares[c] : vec_fma(x->of[c].im, x->of[c].im, squares[c]);
    }
}

/* The rows that ascend, or those that descend, in one chunk. */
INLINE void recur_in_rows(vec z[DWF_ROWS], vec squares[3], stretch at, int group, bool ascending,
                          bool packed)
{
    const int chirality = at.upper_ascends != ascending, bytes = GROUP_BYTES / (1 + packed);
    prefetch_ahead(&at.task->in[0],
                   (const char *)at.in[0] + group * GROUP_BYTES + chirality * bytes, bytes);
    colours x;
    UNROLLED_FOR (c, 3)
        x.of[c] = recur_in_chunk(at, 2 * c + chirality, group, &z[2 * c + chirality], packed);
    if (at.combines)
        add_other_terms(&x, squares, at, group, chirality, packed);
    real *out = at.out + group * GROUP_REALS;
    if (at.task->streams) {
        UNROLLED_FOR (c, 3)
            cvec_store(out, 2 * c + chirality, x.of[c], true, packed);
        return;
    }
    prefetch_ahead(&at.task->out, (const char *)out + chirality * bytes, bytes);
    UNROLLED_FOR (c, 3)
        cvec_store(out, 2 * c + chirality, x.of[c], false, packed);
}

INLINE const real *next_site(const real *site, int groups)
{
    return (const real *)opaque((const char *)(site + groups * GROUP_REALS));
}

INLINE void fifth_sites(stretch at, int64_t sites, int groups)
{
    const int pairs_end = groups / 2 * 2, mixed_lanes = at.task->table->mixed_lanes;
    at.groups = groups;
    for (int64_t site = 0; site < sites; site++) {
        vec z[DWF_ROWS], squares[3] = {vec_splat(0), vec_splat(0), vec_splat(0)};
        find_leaving(z, at);
        mix_lanes(z, at, mixed_lanes);
        if (groups % 2)
            recur_in_rows(z, squares, at, pairs_end, false, true);
        for (int group = 0; group < pairs_end; group += 2) {
            recur_in_rows(z, squares, at, group, true, false);
            recur_in_rows(z, squares, at, pairs_end - 2 - group, false, false);
        }
        if (groups % 2)
            recur_in_rows(z, squares, at, pairs_end, true, true);
        if (at.combines && at.task->values)
            at.task->values[site] = vec_total(vec_add(vec_add(squares[0], squares[1]), squares[2]));
        UNROLLED_FOR (k, DWF_MOST_FIFTH_TERMS)
            if (k == 0 || at.combines)
                at.in[k] = next_site(at.in[k], groups);
        at.out = (real *)next_site(at.out, groups);
        UNROLLED_FOR (chirality, 2)
            at.tables[chirality] = (const vec *)opaque((const char *)at.tables[chirality]);
    }
}

INLINE void fifth_with(const dwf_task *task, int64_t first, int64_t sites, bool upper_ascends,
                       bool is_complex, bool combines)
{
    const dwf_fifth_table *table = task->table;
    stretch at = {.task = task,
                  .out = site_of(&task->out, first),
                  .tables = {(const vec *)table->vectors[0], (const vec *)table->vectors[1]},
                  .count = task->count,
                  .upper_ascends = upper_ascends,
                  .is_complex = is_complex,
                  .combines = combines};
    UNROLLED_FOR (k, DWF_MOST_FIFTH_TERMS) {
        at.in[k] = site_of(&task->in[k < task->count ? k : 0], first);
        at.factors[k] = (real)task->factors[k];
    }
    /* Loops as short as the usual ones cost a third more unless they are unrolled. */
    switch (is_complex ? 0 : task->format->groups) {
    case 2: fifth_sites(at, sites, 2); break;
    case 3: fifth_sites(at, sites, 3); break;
    case 4: fifth_sites(at, sites, 4); break;
    case 6: fifth_sites(at, sites, 6); break;
    default: fifth_sites(at, sites, task->format->groups);
    }
}

INLINE void fifth_by_table(const dwf_task *task, int64_t first, int64_t sites, bool combines)
{
    const dwf_fifth_table *table = task->table;
    if (table->is_complex && table->upper_ascends)
        fifth_with(task, first, sites, true, true, combines);
    else if (table->is_complex)
        fifth_with(task, first, sites, false, true, combines);
    else if (table->upper_ascends)
        fifth_with(task, first, sites, true, false, combines);
    else
        fifth_with(task, first, sites, false, false, combines);
}

static void fifth(const dwf_task *task, int64_t first, int64_t sites)
{
    if (task->count > 1 || task->factors[0] != 1 || task->values)
        fifth_by_table(task, first, sites, true);
    else
        fifth_by_table(task, first, sites, false);
}
