/* Linear combinations and inner products of sites. */
#include "simd/vector.h"

enum { DOUBLES = sizeof(doubles) / sizeof(double) };

INLINE void combine_sites(const dwf_task *task, int64_t first, int64_t sites, int count)
{
    const int groups = task->format->groups;
    const bool streams = task->streams, scales_first = count > 0 && task->factors[0] != 1;
    real *out = site_of(&task->out, first);
    double *norms = task->values;
    vec factors[DWF_MOST_TERMS];
    const real *in[DWF_MOST_TERMS];
    for (int k = 0; k < count; k++) {
        factors[k] = vec_splat((real)task->factors[k]);
        in[k] = site_of(&task->in[k], first);
    }

    for (int64_t site = 0, at = 0; site < sites; site++) {
        vec squares[3] = {vec_splat(0), vec_splat(0), vec_splat(0)};
        for (int group = 0; group < groups; group++, at += GROUP_REALS) {
            vec sum[DWF_ROWS];
            prefetch_ahead(&task->out, out + at, GROUP_BYTES);
            if (count)
                prefetch_ahead(&task->in[0], in[0] + at, GROUP_BYTES);
            UNROLLED_FOR (i, DWF_ROWS)
                sum[i] = count ? vec_load(in[0] + at + i * VEC_REALS) : vec_splat(0);
            if (scales_first)
                UNROLLED_FOR (i, DWF_ROWS)
                    sum[i] = vec_mul(factors[0], sum[i]);
            for (int k = 1; k < count; k++) {
                const real *term = (const real *)opaque((const char *)(in[k] + at));
                prefetch_ahead(&task->in[k], term, GROUP_BYTES);
                UNROLLED_FOR (i, DWF_ROWS)
                    sum[i] = vec_fma(factors[k], vec_load(term + i * VEC_REALS), sum[i]);
            }
            if (streams)
                UNROLLED_FOR (i, DWF_ROWS)
                    vec_store(out + at + i * VEC_REALS, sum[i], true);
            else
                UNROLLED_FOR (i, DWF_ROWS)
                    vec_store(out + at + i * VEC_REALS, sum[i], false);
            if (norms)
                UNROLLED_FOR (i, DWF_ROWS)
                    squares[i % 3] = vec_fma(sum[i], sum[i], squares[i % 3]);
        }
        if (norms)
            norms[site] = vec_total(vec_add(vec_add(squares[0], squares[1]), squares[2]));
    }
}

static void combine(const dwf_task *task, int64_t first, int64_t sites)
{
    switch (task->count) {
    case 1: combine_sites(task, first, sites, 1); break;
    case 2: combine_sites(task, first, sites, 2); break;
    case 3: combine_sites(task, first, sites, 3); break;
    default: combine_sites(task, first, sites, task->count);
    }
}

INLINE void chunk_times_i(real *out, const real *in, bool streams, bool packed)
{
    UNROLLED_FOR (row, DWF_ROWS)
        cvec_store(out, row, cvec_times_i(cvec_load(in, row, packed), packed), streams, packed);
}

static void times_i(const dwf_task *task, int64_t first, int64_t sites)
{
    const int groups = task->format->groups;
    real *out = site_of(&task->out, first);
    const real *in = site_of(&task->in[0], first);
    for (int64_t site = 0; site < sites; site++)
        for (int group = 0; group < groups; group += 2) {
            const int64_t at = (site * groups + group) * GROUP_REALS;
            prefetch_ahead(&task->in[0], in + at, 2 * GROUP_BYTES);
            if (group + 1 < groups)
                chunk_times_i(out + at, in + at, task->streams, false);
            else
                chunk_times_i(out + at, in + at, task->streams, true);
        }
}

static void dot(const dwf_task *task, int64_t first, int64_t sites)
{
    const int64_t site_reals = task->format->groups * GROUP_REALS;
    const real *x = site_of(&task->in[0], first), *y = site_of(&task->in[1], first);
    double *dots = task->values;
    for (int64_t site = 0; site < sites; site++) {
        doubles sums[DWF_ROWS] = {{0}};
        for (int64_t group = site * site_reals; group < (site + 1) * site_reals;
             group += GROUP_REALS) {
            prefetch_ahead(&task->in[0], x + group, GROUP_BYTES);
            prefetch_ahead(&task->in[1], y + group, GROUP_BYTES);
            UNROLLED_FOR (i, GROUP_REALS / DOUBLES)
                sums[i % DWF_ROWS] =
                    doubles_fma(doubles_load(x + group + i * DOUBLES),
                                doubles_load(y + group + i * DOUBLES), sums[i % DWF_ROWS]);
        }
        const doubles sum = (sums[0] + sums[1] + sums[2]) + (sums[3] + sums[4] + sums[5]);
        dots[site] = 0;
        UNROLLED_FOR (i, DOUBLES / 2)
            dots[site] += sum[i] + sum[i + DOUBLES / 2];
    }
}

/* The sums of x y over a chunk's vectors, for each place in a vector. */
INLINE void dot_by_place(double sums[VEC_REALS], const real *x, const real *y, int vectors)
{
    UNROLLED_FOR (part, VEC_REALS / DOUBLES) {
        doubles sum = {0};
        for (int at = part * DOUBLES; at < vectors * VEC_REALS; at += VEC_REALS)
            sum = doubles_fma(doubles_load(x + at), doubles_load(y + at), sum);
        UNROLLED_FOR (i, DOUBLES)
            sums[part * DOUBLES + i] = sum[i];
    }
}

static void dot_columns(const dwf_task *task, int64_t first, int64_t sites)
{
    const int groups = task->format->groups, ls = task->format->ls;
    const real *x = site_of(&task->in[0], first), *y = site_of(&task->in[1], first);
    double *dots = task->values;
    for (int64_t site = 0; site < sites; site++, dots += ls)
        for (int group = 0; group < groups; group += 2) {
            const int64_t at = (site * groups + group) * GROUP_REALS;
            const bool packed = group + 1 == groups;
            double sums[VEC_REALS];
            prefetch_ahead(&task->in[0], x + at, 2 * GROUP_BYTES);
            prefetch_ahead(&task->in[1], y + at, 2 * GROUP_BYTES);
            dot_by_place(sums, x + at, y + at, (packed ? 1 : 2) * DWF_ROWS);
            for (int lane = 0, s = group; lane < LANES && s < ls; lane++, s += groups) {
                const double *low = sums + 2 * lane, *high = low + 2 * LANES;
                dots[s] = low[0] + low[1] + (packed ? high[0] + high[1] : 0);
                if (!packed && s + 1 < ls)
                    dots[s + 1] = high[0] + high[1];
            }
        }
}
