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
        h->integers[c] = pairs_settled(h->integers[c]);
        return;
    }
#endif
    cvec lower = cvec_load((const real *)chunk, 2 * c + 1, packed);
    lower = swaps_spins ? cvec_swap_spins(lower) : lower;
    h->reals[c] = cvec_add(cvec_load((const real *)chunk, 2 * c, packed), NULL, lower,
                           leg_power(leg), negates_second_spin, packed);
    h->reals[c] = cvec_settled(h->reals[c], packed);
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

/* A link times a half spinor. */
typedef struct product {
    cvec reals[3];
#ifdef HAS_FIXED
    sums integers[3];
#endif
} product;

/* Each row is a chain of multiplications, so as many go side by side as the registers allow. */
enum { ROWS_AT_ONCE = VEC_REGISTERS > 16 ? 3 : 1 };

/* Adds one column's part to the rows from `first` on. The first column starts them. */
INLINE void multiply_column(product *w, const char *link, int first, int column,
                            const half_spinor *h, chunk_form form)
{
#ifdef HAS_FIXED
    if (form.fixed) {
        UNROLLED_FOR (i, ROWS_AT_ONCE) {
            sums *sum = &w->integers[first + i];
            const int32_t u = ((const int32_t *)link)[3 * (first + i) + column];
            *sum = sums_add_product(column ? sum : NULL, u, h->integers[column], form.packed);
        }
        return;
    }
#endif
    const real(*u)[3][2] = (const real(*)[3][2])link + first;
    UNROLLED_FOR (part, 2)
        UNROLLED_FOR (i, ROWS_AT_ONCE) {
            cvec *sum = &w->reals[first + i];
            *sum = cvec_add_product(column + part ? sum : NULL, u[i][column][part],
                                    h->reals[column], part, form.packed);
            *sum = cvec_settled(*sum, form.packed);
        }
}

/* The row of a product with the unit matrix. */
INLINE cvec colour_as_reals(const half_spinor *h, int c, chunk_form form)
{
#ifdef HAS_FIXED
    if (form.fixed)
        return (cvec){vec_from_parts(h->integers[c], false, form.packed),
                      vec_from_parts(h->integers[c], true, true)};
#endif
    (void)form;
    return h->reals[c];
}

/* From 16 bits it still lacks the scales of both factors. */
INLINE cvec product_row(const product *w, int row, chunk_form form)
{
#ifdef HAS_FIXED
    if (form.fixed)
        return (cvec){vec_from_sums(w->integers[row].re), vec_from_sums(w->integers[row].im)};
#endif
    (void)form;
    return w->reals[row];
}

#endif
