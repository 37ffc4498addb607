/* The vector vocabulary in AVX2 with FMA. isa_portable.h says what each word means. */
#include <immintrin.h>

#if DWF_REAL_BYTES == 4
typedef __m256 vec;
#define INTRINSIC(name) _mm256_##name##_ps
#else
typedef __m256d vec;
#define INTRINSIC(name) _mm256_##name##_pd
#endif
#include "simd/isa_x86.h"

enum { VEC_REGISTERS = 16 };

INLINE vec vec_swap_spins(vec x)
{
    return INTRINSIC(permute)(x, DWF_REAL_BYTES == 4 ? 0xB1 : 0x5);
}

INLINE vec vec_low_halves(vec a, vec b)
{
    return INTRINSIC(permute2f128)(a, b, 0x20);
}

INLINE vec vec_high_halves(vec a, vec b)
{
    return INTRINSIC(permute2f128)(a, b, 0x31);
}

INLINE vec vec_swap_halves(vec x)
{
    return INTRINSIC(permute2f128)(x, x, 0x01);
}

INLINE vec vec_rotate_lanes(vec x, bool upwards)
{
    (void)upwards;
    return DWF_REAL_BYTES == 4 ? (vec)_mm256_permute_pd((__m256d)x, 0x5) : x;
}

INLINE real vec_total(vec x)
{
    x = vec_add(x, vec_swap_halves(x));
    x = vec_add(x, vec_swap_spins(x));
    return DWF_REAL_BYTES == 4 ? x[0] + x[2] : x[0];
}

typedef __m256d doubles;

INLINE doubles doubles_load(const real *in)
{
    return DWF_REAL_BYTES == 4 ? _mm256_cvtps_pd(_mm_load_ps((const float *)in))
                               : _mm256_load_pd((const double *)in);
}

INLINE doubles doubles_fma(doubles a, doubles b, doubles c)
{
    return _mm256_fmadd_pd(a, b, c);
}

#if DWF_REAL_BYTES == 4
#define HAS_FIXED
#include "simd/pairs_avx2.h"
#endif
