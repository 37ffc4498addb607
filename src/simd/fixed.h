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

/* The sum over three columns of u[column] h[column]. Links hold (re, -im), so the real part is
 * their dot product with h, and the imaginary part that with -i h. */
INLINE cvec pairs_row_times(const int32_t u[3], const pairs h[3], bool packed)
{
    pairs re = h[0], im = h[0];
    UNROLLED_FOR (column, 3) {
        const pairs link = pairs_splat(u[column]);
        const pairs turned =
            pairs_negate(pairs_exchange(h[column], !packed, 1), packed ? 0 : 0xA, 0xA);
        re = pairs_dot(packed ? turned : h[column], link, column ? &re : NULL);
        im = pairs_dot(turned, link, column ? &im : NULL);
    }
    return (cvec){vec_from_sums(re), vec_from_sums(im)};
}

INLINE void unpack_chunk(real *out, const char *in, vec scale, bool packed)
{
    UNROLLED_FOR (row, DWF_ROWS) {
        const pairs x = pairs_load_row(in, row, packed);
        const vec re = vec_from_parts(x, false, packed), im = vec_from_parts(x, true, true);
        cvec_store(out, row, (cvec){vec_mul(scale, re), vec_mul(scale, im)}, false, packed);
    }
}

static void unpack(const dwf_run *run, const char *in, const float *scales)
{
    const int groups = run->format->groups;
    real *out = (real *)run->out;
    __builtin_prefetch(scales + 32);
    for (int64_t site = 0, sites = run->sites; site < sites; site++) {
        const vec scale = vec_splat(scales[site]);
        for (int pair = 0; pair < groups / 2; pair++, out += 2 * GROUP_REALS, in += GROUP_BYTES)
            unpack_chunk(out, in, scale, false);
        if (groups % 2) {
            unpack_chunk(out, in, scale, true);
            out += GROUP_REALS;
            in += GROUP_BYTES / 2;
        }
    }
}

INLINE void pack_chunk(char *out, const real *in, vec factor, bool streams, bool packed)
{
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

INLINE void pack_sites(const dwf_run *run, const real *in, float *scales, bool streams)
{
    const int groups = run->format->groups;
    const int64_t sites = run->sites;
    char *out = run->out;
    __builtin_prefetch(scales + 32, 1);
    /* The least scale has an inverse. What is smaller still cannot matter to a solver. */
    for (int64_t site = 0; site < sites; site++)
        scales[site] = (largest_in_site(in + site * groups * GROUP_REALS, groups) + 1e-30F) *
                       (1.0F / LARGEST_PART);
    for (int64_t site = 0; site < sites; site++) {
        const vec factor = vec_splat(1 / scales[site]);
        for (int pair = 0; pair < groups / 2; pair++, in += 2 * GROUP_REALS, out += GROUP_BYTES)
            pack_chunk(out, in, factor, streams, false);
        if (groups % 2) {
            pack_chunk(out, in, factor, streams, true);
            in += GROUP_REALS;
            out += GROUP_BYTES / 2;
        }
    }
}

static void pack(const dwf_run *run, const char *in, float *scales)
{
    if (run->streams)
        pack_sites(run, (const real *)in, scales, true);
    else
        pack_sites(run, (const real *)in, scales, false);
}

#endif
