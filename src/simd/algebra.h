/* Linear combinations and inner products of sites. */
#include "simd/vector.h"

enum { DOUBLES = sizeof(doubles) / sizeof(double) };

INLINE void combine_sites(const dwf_run *run, const dwf_term *terms, int count, double *norms)
{
    const int groups = run->format->groups;
    const bool streams = run->streams, scales_first = count > 0 && terms[0].factor != 1;
    real *out = (real *)run->out;
    vec factors[DWF_MOST_TERMS];
    const real *in[DWF_MOST_TERMS];
    for (int k = 0; k < count; k++) {
        factors[k] = vec_splat((real)terms[k].factor);
        in[k] = (const real *)terms[k].in;
    }

    for (int64_t site = 0, sites = run->sites, at = 0; site < sites; site++) {
        vec squares[3] = {vec_splat(0), vec_splat(0), vec_splat(0)};
        for (int group = 0; group < groups; group++, at += GROUP_REALS) {
            vec sum[DWF_ROWS];
            UNROLLED_FOR (i, DWF_ROWS)
                sum[i] = count ? vec_load(in[0] + at + i * VEC_REALS) : vec_splat(0);
            if (scales_first)
                UNROLLED_FOR (i, DWF_ROWS)
                    sum[i] = vec_mul(factors[0], sum[i]);
            for (int k = 1; k < count; k++)
                UNROLLED_FOR (i, DWF_ROWS)
                    sum[i] = vec_fma(factors[k], vec_load(in[k] + at + i * VEC_REALS), sum[i]);
            UNROLLED_FOR (i, DWF_ROWS)
                vec_store(out + at + i * VEC_REALS, sum[i], streams);
            if (norms)
                UNROLLED_FOR (i, DWF_ROWS)
                    squares[i % 3] = vec_fma(sum[i], sum[i], squares[i % 3]);
        }
        if (norms)
            norms[site] = vec_total(vec_add(vec_add(squares[0], squares[1]), squares[2]));
    }
}

static void combine(const dwf_run *run, const dwf_term *terms, int count, double *norms)
{
    switch (count) {
    case 1: combine_sites(run, terms, 1, norms); break;
    case 2: combine_sites(run, terms, 2, norms); break;
    case 3: combine_sites(run, terms, 3, norms); break;
    default: combine_sites(run, terms, count, norms);
    }
}

INLINE void chunk_times_i(real *out, const real *in, bool streams, bool packed)
{
    UNROLLED_FOR (row, DWF_ROWS)
        cvec_store(out, row, cvec_times_i(cvec_load(in, row, packed), packed), streams, packed);
}

static void times_i(const dwf_run *run, const char *in)
{
    const int groups = run->format->groups;
    for (int64_t site = 0; site < run->sites; site++)
        for (int group = 0; group < groups; group += 2) {
            const int64_t at = (site * groups + group) * GROUP_REALS;
            if (group + 1 < groups)
                chunk_times_i((real *)run->out + at, (const real *)in + at, run->streams, false);
            else
                chunk_times_i((real *)run->out + at, (const real *)in + at, run->streams, true);
        }
}

static void dot(const dwf_run *run, const char *x, const char *y, double *dots)
{
    const int64_t site_reals = run->format->groups * GROUP_REALS;
    for (int64_t site = 0; site < run->sites; site++) {
        doubles sums[DWF_ROWS] = {{0}};
        for (int64_t at = site * site_reals; at < (site + 1) * site_reals;
             at += DWF_ROWS * DOUBLES) {
            /* Sweeps take an input a few sites at a time, too few for the processor to follow. */
            prefetch_share(x + at * sizeof(real) + 4096, DWF_ROWS * DOUBLES * sizeof(real), 0, 1);
            prefetch_share(y + at * sizeof(real) + 4096, DWF_ROWS * DOUBLES * sizeof(real), 0, 1);
            UNROLLED_FOR (i, DWF_ROWS)
                sums[i] = doubles_fma(doubles_load((const real *)x + at + i * DOUBLES),
                                      doubles_load((const real *)y + at + i * DOUBLES), sums[i]);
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

static void dot_columns(const dwf_run *run, const char *x, const char *y, double *dots)
{
    const int groups = run->format->groups, ls = run->format->ls;
    for (int64_t site = 0; site < run->sites; site++, dots += ls)
        for (int group = 0; group < groups; group += 2) {
            const int64_t at = (site * groups + group) * GROUP_REALS;
            const bool packed = group + 1 == groups;
            double sums[VEC_REALS];
            dot_by_place(sums, (const real *)x + at, (const real *)y + at,
                         (packed ? 1 : 2) * DWF_ROWS);
            for (int lane = 0, s = group; lane < LANES && s < ls; lane++, s += groups) {
                const double *low = sums + 2 * lane, *high = low + 2 * LANES;
                dots[s] = low[0] + low[1] + (packed ? high[0] + high[1] : 0);
                if (!packed && s + 1 < ls)
                    dots[s + 1] = high[0] + high[1];
            }
        }
}
