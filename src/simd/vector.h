/* The reals and vectors of the instruction set and precision that are being compiled, which
 * DWF_VOCABULARY and DWF_REAL_BYTES name, and complex numbers on them. */
#ifndef DWF_SIMD_VECTOR_H
#define DWF_SIMD_VECTOR_H

#include "simd/kernels.h"

/* The kernels are fast because constant arguments are folded away. A debugging build folds nothing,
 * and under a sanitizer so much unrolled code takes minutes to compile. */
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ // NOLINT(bugprone-reserved-identifier): as gcc spells it
#endif
#endif
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define INLINE static inline __attribute__((always_inline))
#ifdef __clang__
/* Given a count, clang would unroll by it before inlining has made the bounds constant. */
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 32")
#endif
#else
#define INLINE static inline
#define UNROLL
#endif
#define UNROLLED_FOR(i, count) UNROLL for (int(i) = 0; (i) < (count); (i)++)

#if DWF_REAL_BYTES == 4
typedef float real;
typedef double other_real;
#else
typedef double real;
typedef float other_real;
#endif

#include DWF_VOCABULARY

enum {
    VEC_REALS = sizeof(vec) / sizeof(real),
    LANES = VEC_REALS / 4,
    GROUP_REALS = DWF_ROWS * VEC_REALS,
    GROUP_BYTES = GROUP_REALS * sizeof(real),
    CACHE_LINE = 64
};

/* Hides how an address was made. Otherwise the compiler hoists each use's address out of the loop
 * and onto the stack, instead of adding a constant to one register. */
INLINE const char *opaque(const char *address)
{
    __asm__ volatile("" : "+r"(address));
    return address;
}

/* One of `shares` equal shares of the lines that hold `bytes` bytes. */
INLINE void prefetch_share(const char *start, int bytes, int share, int shares, bool passes)
{
    const int lines = (bytes + CACHE_LINE - 1) / CACHE_LINE;
    const int first = (share * lines + shares - 1) / shares;
    UNROLLED_FOR (i, ((share + 1) * lines + shares - 1) / shares - first) {
        if (passes)
            __builtin_prefetch(start + (first + i) * CACHE_LINE, 0, 0);
        else
            __builtin_prefetch(start + (first + i) * CACHE_LINE);
    }
}

INLINE void prefetch(const char *start, int bytes, bool passes)
{
    prefetch_share(start, bytes, 0, 1, passes);
}

INLINE void *site_of(const dwf_operand *operand, int64_t site)
{
    return operand->start + site * operand->step;
}

/* Each kernel prefetches for its own next run, so that memory is as busy after a hop as in it. */
INLINE void prefetch_ahead(const dwf_operand *operand, const void *at, int bytes)
{
    if (!operand->ahead)
        return;
    const char *start = opaque((const char *)at + operand->ahead);
    if (operand->passes)
        prefetch(start, bytes, true);
    else
        prefetch(start, bytes, false);
}

/* `magnitude`, negated in the halves and spins named; two negations cancel. */
INLINE vec vec_signed(real magnitude, bool low_half, bool high_half, bool second_spin)
{
    _Alignas(sizeof(vec)) real values[VEC_REALS];
    UNROLLED_FOR (i, VEC_REALS) {
        const bool by_half = i < VEC_REALS / 2 ? low_half : high_half;
        values[i] = by_half != (second_spin && i % 2) ? -magnitude : magnitude;
    }
    return vec_load(values);
}

/* One row of a chunk. In a packed chunk `re` holds both parts, and `im` is not used. */
typedef struct cvec {
    vec re, im;
} cvec;

INLINE cvec cvec_load(const real *chunk, int row, bool packed)
{
    const vec first = vec_load(chunk + row * (packed ? 1 : 2) * VEC_REALS);
    return (cvec){first, packed ? first : vec_load(chunk + (2 * row + 1) * VEC_REALS)};
}

INLINE void cvec_store(real *chunk, int row, cvec x, bool streams, bool packed)
{
    vec_store(chunk + row * (packed ? 1 : 2) * VEC_REALS, x.re, streams);
    if (!packed)
        vec_store(chunk + (2 * row + 1) * VEC_REALS, x.im, streams);
}

INLINE cvec cvec_settled(cvec x, bool packed)
{
    x.re = vec_settled(x.re);
    x.im = packed ? x.re : vec_settled(x.im);
    return x;
}

INLINE cvec cvec_swap_spins(cvec x)
{
    return (cvec){vec_swap_spins(x.re), vec_swap_spins(x.im)};
}

INLINE cvec cvec_negate_second_spin(cvec x)
{
    const vec signs = vec_signed(0, false, false, true);
    return (cvec){vec_flip_signs(x.re, signs), vec_flip_signs(x.im, signs)};
}

INLINE cvec cvec_times_i(cvec x, bool packed)
{
    if (packed)
        return (cvec){vec_flip_signs(vec_swap_halves(x.re), vec_signed(0, true, false, false)),
                      x.im};
    return (cvec){vec_flip_signs(x.im, vec_signed(0, true, true, false)), x.re};
}

INLINE vec vec_add_scaled(vec a, const vec *scale, vec b, bool negates)
{
    if (scale)
        return negates ? vec_fnma(*scale, b, a) : vec_fma(*scale, b, a);
    return negates ? vec_sub(a, b) : vec_add(a, b);
}

/* a + scale i^power b, with the second spin of b negated if asked. A NULL scale is 1. */
INLINE cvec cvec_add(cvec a, const vec *scale, cvec b, int power, bool negates_second_spin,
                     bool packed)
{
    const bool crosses = power % 2, negates_re = (power + 1) & 2, negates_im = power & 2;
    if (packed && (crosses || negates_second_spin)) {
        const vec signs = vec_signed(scale ? 0 : 1, negates_re, negates_im, negates_second_spin);
        const vec factors = scale ? vec_flip_signs(*scale, signs) : signs;
        return (cvec){vec_fma(factors, crosses ? vec_swap_halves(b.re) : b.re, a.re), a.im};
    }
    b = negates_second_spin ? cvec_negate_second_spin(b) : b;
    return (cvec){vec_add_scaled(a.re, scale, crosses ? b.im : b.re, negates_re),
                  vec_add_scaled(a.im, scale, crosses ? b.re : b.im, negates_im)};
}

/* sum + u x, or sum + i u x, for a scalar u. A NULL sum is 0, and then it is u x. Four of these
 * beat three for a complex u: the loads of a third number cost more than they save. */
INLINE cvec cvec_add_product(const cvec *sum, real u, cvec x, bool times_i, bool packed)
{
    const vec factor = vec_splat(u);
    if (!sum)
        return (cvec){vec_mul(factor, x.re), vec_mul(factor, x.im)};
    if (packed)
        return (cvec){vec_fma(factor, (times_i ? cvec_times_i(x, true) : x).re, sum->re), sum->im};
    return cvec_add(*sum, &factor, x, times_i, false, false);
}

#endif
