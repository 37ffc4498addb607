/* The spin structure of the hop's legs, and their half spinors in each kind of storage.
 *
 * In 2x2 blocks gamma_mu = [0, e; e^+, 0], and e = i^power T, where T may swap the two spins and
 * then negate the second. For (1 + sign gamma_mu) psi the upper half is h = upper + sign e lower,
 * and the lower half is sign e^+ h. */
#ifndef DWF_SIMD_SPIN_H
#define DWF_SIMD_SPIN_H

#include "simd/vector.h"
#ifdef HAS_FIXED
#include "simd/fixed.h"
#endif

/* The kind of a chunk. Both are constants wherever a kernel is inlined. */
typedef struct chunk_form {
    bool packed, fixed;
} chunk_form;

INLINE int chunk_bytes(chunk_form form)
{
    return (form.packed ? 1 : 2) * GROUP_BYTES / (form.fixed ? 2 : 1);
}

typedef struct half_spinor {
    cvec reals[3];
#ifdef HAS_FIXED
    pairs integers[3];
#endif
} half_spinor;

/* The power of i in sign e. H has sign -1 on forward legs. */
INLINE int leg_power(int leg)
{
    static const int powers[4] = {1, 2, 1, 0};
    return powers[dwf_leg_axis(leg)] + (dwf_leg_is_forward(leg) ? 2 : 0);
}

INLINE void project_colour(half_spinor *h, int c, const char *chunk, int leg, chunk_form form)
{
    const int mu = dwf_leg_axis(leg);
    const bool swaps_spins = mu < 2, negates_second_spin = mu == 1 || mu == 2, packed = form.packed;
#ifdef HAS_FIXED
    if (form.fixed) {
        h->integers[c] = pairs_add_turned(pairs_load_row(chunk, 2 * c, packed),
                                          pairs_load_row(chunk, 2 * c + 1, packed), leg_power(leg),
                                          swaps_spins, negates_second_spin);
        return;
    }
#endif
    cvec lower = cvec_load((const real *)chunk, 2 * c + 1, packed);
    lower = swaps_spins ? cvec_swap_spins(lower) : lower;
    h->reals[c] = cvec_add(cvec_load((const real *)chunk, 2 * c, packed), NULL, lower,
                           leg_power(leg), negates_second_spin, packed);
}

INLINE void load_colour(half_spinor *h, int c, const char *chunk, chunk_form form)
{
#ifdef HAS_FIXED
    if (form.fixed) {
        h->integers[c] = pairs_load_row(chunk, c, form.packed);
        return;
    }
#endif
    h->reals[c] = cvec_load((const real *)chunk, c, form.packed);
}

INLINE void store_colour(char *chunk, const half_spinor *h, int c, chunk_form form)
{
#ifdef HAS_FIXED
    if (form.fixed) {
        pairs_store_row(chunk, c, h->integers[c], false, form.packed);
        return;
    }
#endif
    cvec_store((real *)chunk, c, h->reals[c], false, form.packed);
}

INLINE int link_bytes(chunk_form form)
{
    return DWF_LINK_REALS * (int)(form.fixed ? sizeof(int16_t) : sizeof(real));
}

/* One row of link times h. From 16 bits it still lacks both their scales. */
INLINE cvec link_row_times(const char *link, int row, const half_spinor *h, chunk_form form)
{
#ifdef HAS_FIXED
    if (form.fixed)
        return pairs_row_times((const int32_t *)link + 3 * row, h->integers, form.packed);
#endif
    return cvec_row_times((const real(*)[2])link + 3 * row, h->reals, form.packed);
}

#endif
