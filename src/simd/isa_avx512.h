/* The vector vocabulary in AVX-512. isa_portable.h says what each word means. */
#include <immintrin.h>

#if DWF_REAL_BYTES == 4
typedef __m512 vec;
#define INTRINSIC(name) _mm512_##name##_ps
#define AS_DOUBLES _mm512_castps_pd
#define FROM_DOUBLES _mm512_castpd_ps
#else
typedef __m512d vec;
#define INTRINSIC(name) _mm512_##name##_pd
#define AS_DOUBLES
#define FROM_DOUBLES
#endif
#include "simd/isa_x86.h"

enum { VEC_REGISTERS = 32 };

INLINE vec vec_swap_spins(vec x)
{
    return INTRINSIC(permute)(x, DWF_REAL_BYTES == 4 ? 0xB1 : 0x55);
}

INLINE vec vec_low_halves(vec a, vec b)
{
    return FROM_DOUBLES(_mm512_shuffle_f64x2(AS_DOUBLES(a), AS_DOUBLES(b), 0x44));
}

INLINE vec vec_high_halves(vec a, vec b)
{
    return FROM_DOUBLES(_mm512_shuffle_f64x2(AS_DOUBLES(a), AS_DOUBLES(b), 0xEE));
}

INLINE vec vec_swap_halves(vec x)
{
    return FROM_DOUBLES(_mm512_shuffle_f64x2(AS_DOUBLES(x), AS_DOUBLES(x), 0x4E));
}

INLINE vec vec_rotate_lanes(vec x, bool upwards)
{
    if (DWF_REAL_BYTES == 8)
        return FROM_DOUBLES(_mm512_permutex_pd(AS_DOUBLES(x), 0x4E));
    return FROM_DOUBLES(upwards ? _mm512_permutex_pd(AS_DOUBLES(x), 0x93)
                                : _mm512_permutex_pd(AS_DOUBLES(x), 0x39));
}

INLINE real vec_total(vec x)
{
    return INTRINSIC(reduce_add)(x);
}

typedef __m512d doubles;

INLINE doubles doubles_load(const real *in)
{
    return DWF_REAL_BYTES == 4 ? _mm512_cvtps_pd(_mm256_load_ps((const float *)in))
                               : _mm512_load_pd(in);
}

INLINE doubles doubles_fma(doubles a, doubles b, doubles c)
{
    return _mm512_fmadd_pd(a, b, c);
}

#if DWF_REAL_BYTES == 4
#define HAS_FIXED
#include "simd/pairs_avx512.h"
#endif
