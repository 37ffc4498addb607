/* The vocabulary for 16-bit fields, in AVX-512. pairs_avx2.h says what each word means. */
typedef __m512i pairs;

INLINE pairs pairs_load(const char *in)
{
    return _mm512_load_si512(in);
}

INLINE pairs pairs_load_half(const char *in)
{
    return _mm512_broadcast_i64x4(_mm256_load_si256((const __m256i *)in));
}

INLINE void pairs_store(char *out, pairs x, bool streams)
{
    vec_store((real *)out, _mm512_castsi512_ps(x), streams);
}

INLINE void pairs_store_half(char *out, pairs x, bool streams)
{
    if (streams)
        _mm256_stream_si256((__m256i *)out, _mm512_castsi512_si256(x));
    else
        _mm256_store_si256((__m256i *)out, _mm512_castsi512_si256(x));
}

INLINE pairs pairs_splat(int32_t x)
{
    return _mm512_set1_epi32(x);
}

INLINE pairs pairs_exchange(pairs x, int low, int high)
{
    const int64_t first = 0x0706050403020100, second = 0x0F0E0D0C0B0A0908, by = 0x0202020202020202;
    const int64_t l = low * by, h = high * by;
    return _mm512_shuffle_epi8(x, _mm512_set_epi64(second ^ h, first ^ h, second ^ h, first ^ h,
                                                   second ^ l, first ^ l, second ^ l, first ^ l));
}

INLINE __mmask32 mask_of(int low, int high)
{
    return 0x1111U * low | 0x11110000U * high;
}

INLINE pairs pairs_negate(pairs x, int low, int high)
{
    return _mm512_mask_sub_epi16(x, mask_of(low, high), _mm512_setzero_si512(), x);
}

INLINE pairs pairs_add(pairs a, pairs b, int negated)
{
    if (negated == 0xF)
        return _mm512_sub_epi16(a, b);
    const pairs sum = _mm512_add_epi16(a, b);
    return negated ? _mm512_mask_sub_epi16(sum, mask_of(negated, negated), a, b) : sum;
}

INLINE pairs pairs_dot(pairs a, pairs b, const pairs *sum)
{
    if (!sum)
        return _mm512_madd_epi16(a, b);
#ifdef __AVX512VNNI__
    return _mm512_dpwssd_epi32(*sum, a, b);
#else
    return _mm512_add_epi32(*sum, _mm512_madd_epi16(a, b));
#endif
}

INLINE vec vec_from_sums(pairs x)
{
    return _mm512_cvtepi32_ps(x);
}

INLINE vec vec_from_parts(pairs x, bool low_is_imaginary, bool high_is_imaginary)
{
    const __mmask16 real_parts = (low_is_imaginary ? 0 : 0xFF) | (high_is_imaginary ? 0 : 0xFF00);
    if (real_parts)
        x = _mm512_mask_slli_epi32(x, real_parts, x, 16);
    return vec_from_sums(_mm512_srai_epi32(x, 16));
}

INLINE pairs pairs_from_low_bits(vec re, vec im)
{
    return _mm512_mask_blend_epi16(mask_of(0xA, 0xA), _mm512_castps_si512(re),
                                   _mm512_slli_epi32(_mm512_castps_si512(im), 16));
}

INLINE vec vec_larger(vec a, vec b)
{
    return _mm512_range_ps(a, b, 0xB);
}

INLINE real vec_largest(vec x)
{
    return _mm512_reduce_max_ps(x);
}
