/* Fields in 16 bits (format.h): packing and unpacking, and the hop's arithmetic on them, which is
 * exact in integers until a leg's product is scaled. */
#ifndef DWF_SIMD_FIXED_H
#define DWF_SIMD_FIXED_H

#include "simd/vector.h"

/* The sum of two must still fit 16 bits. */
enum { LARGEST_PART = 16383, PAIRS_BYTES = sizeof(pairs) };

/* A packed chunk's rows are half vectors, and come back in both halves. */
INLINE pairs pairs_load_row(const char *chunk, int row, bool packed)
{
    return packed ? pairs_load_half(chunk + row * PAIRS_BYTES / 2)
                  : pairs_load(chunk + row * PAIRS_BYTES);
}

INLINE void pairs_store_row(char *chunk, int row, pairs x, bool streams, bool packed)
{
    if (packed)
        pairs_store_half(chunk + row * PAIRS_BYTES / 2, x, streams);
    else
        pairs_store(chunk + row * PAIRS_BYTES, x, streams);
}

/* a + i^power b, with the spins of b swapped, and then its second one negated, if asked. The bits
 * of a pattern stand for the real and imaginary part of the first spin, then of the second. */
INLINE pairs pairs_add_turned(pairs a, pairs b, int power, bool swaps_spins,
                              bool negates_second_spin)
{
    const int by_part = ((power + 1) & 2 ? 0x5 : 0) | (power & 2 ? 0xA : 0);
    const int negated = by_part ^ (negates_second_spin ? 0xC : 0);
    const int exchange = (swaps_spins ? 2 : 0) | power % 2;
    return pairs_add(a, exchange ? pairs_exchange(b, exchange, exchange) : b, negated);
}

/* A sum of products, in 32 bits. A packed one holds both parts in `re`. */
typedef struct sums {
    pairs re, im;
} sums;

INLINE pairs pairs_settled(pairs x)
{
    return (pairs)vec_settled((vec)x);
}

/* sum + u h, where a NULL sum is 0. Links hold (re, -im), so the real part is their dot product
 * with h, and the imaginary part that with -i h. */
INLINE sums sums_add_product(const sums *sum, int32_t u, pairs h, bool packed)
{
    const pairs link = pairs_splat(u);
    const pairs turned = pairs_negate(pairs_exchange(h, !packed, 1), packed ? 0 : 0xA, 0xA);
    const pairs re = pairs_settled(pairs_dot(packed ? turned : h, link, sum ? &sum->re : NULL));
    return (sums){re, packed ? re : pairs_settled(pairs_dot(turned, link, sum ? &sum->im : NULL))};
}

INLINE void unpack_chunk(const dwf_task *task, real *out, const char *in, vec scale, bool packed)
{
    prefetch_ahead(&task->in[0], in, GROUP_BYTES / (1 + packed));
    UNROLLED_FOR (row, DWF_ROWS) {
        const pairs x = pairs_load_row(in, row, packed);
        const vec re = vec_from_parts(x, false, packed), im = vec_from_parts(x, true, true);
        cvec_store(out, row, (cvec){vec_mul(scale, re), vec_mul(scale, im)}, false, packed);
    }
}

static void unpack(const dwf_task *task, int64_t first, int64_t sites)
{
    const int groups = task->format->groups;
    real *out = site_of(&task->out, first);
    const char *in = site_of(&task->in[0], first);
    const float *scales = task->scales + first;
    __builtin_prefetch(scales + 32);
    for (int64_t site = 0; site < sites; site++) {
        const vec scale = vec_splat(scales[site]);
        for (int pair = 0; pair < groups / 2; pair++, out += 2 * GROUP_REALS, in += GROUP_BYTES)
            unpack_chunk(task, out, in, scale, false);
        if (groups % 2) {
            unpack_chunk(task, out, in, scale, true);
            out += GROUP_REALS;
            in += GROUP_BYTES / 2;
        }
    }
}

INLINE void pack_chunk(const dwf_task *task, char *out, const real *in, vec factor, bool streams,
                       bool packed)
{
    if (!streams)
        prefetch_ahead(&task->out, out, GROUP_BYTES / (1 + packed));
    /* Adding this leaves the nearest integer in a float's low bits. */
    const vec rounder = vec_splat(0x1.8p23F);
    UNROLLED_FOR (row, DWF_ROWS) {
        const cvec x = cvec_load(in, row, packed);
        const vec re = vec_fma(factor, x.re, rounder);
        const vec im = packed ? vec_swap_halves(re) : vec_fma(factor, x.im, rounder);
        pairs_store_row(out, row, pairs_from_low_bits(re, im), streams, packed);
    }
}

INLINE real largest_in_site(const real *site, int groups)
{
    vec largest[3] = {vec_splat(0), vec_splat(0), vec_splat(0)};
    for (int group = 0; group < groups; group++, site += GROUP_REALS)
        UNROLLED_FOR (i, DWF_ROWS)
            largest[i % 3] = vec_larger(largest[i % 3], vec_load(site + i * VEC_REALS));
    return vec_largest(vec_larger(vec_larger(largest[0], largest[1]), largest[2]));
}

INLINE void pack_sites(const dwf_task *task, int64_t first, int64_t sites, bool streams)
{
    const int groups = task->format->groups;
    char *out = site_of(&task->out, first);
    const real *in = site_of(&task->in[0], first);
    float *scales = task->scales + first;
    __builtin_prefetch(scales + 32, 1);
    /* The least scale has an inverse. What is smaller still cannot matter to a solver. */
    for (int64_t site = 0; site < sites; site++)
        scales[site] = (largest_in_site(in + site * groups * GROUP_REALS, groups) + 1e-30F) *
                       (1.0F / LARGEST_PART);
    for (int64_t site = 0; site < sites; site++) {
        const vec factor = vec_splat(1 / scales[site]);
        for (int pair = 0; pair < groups / 2; pair++, in += 2 * GROUP_REALS, out += GROUP_BYTES)
            pack_chunk(task, out, in, factor, streams, false);
        if (groups % 2) {
            pack_chunk(task, out, in, factor, streams, true);
            in += GROUP_REALS;
            out += GROUP_BYTES / 2;
        }
    }
}

static void pack(const dwf_task *task, int64_t first, int64_t sites)
{
    if (task->streams)
        pack_sites(task, first, sites, true);
    else
        pack_sites(task, first, sites, false);
}

#endif
