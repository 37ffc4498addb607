/* The vocabulary for 16-bit fields, in AVX2. A `pairs` holds, where a vec has one real, a real and
 * an imaginary part. In a pattern of four bits or an exchange, the parts of a lane are numbered 2
 * spin + part. Where there are two of either, they are for the low and the high half. */
typedef __m256i pairs;

INLINE pairs pairs_load(const char *in)
{
    return _mm256_load_si256((const __m256i *)in);
}

/* Into both halves. */
INLINE pairs pairs_load_half(const char *in)
{
    return _mm256_broadcastsi128_si256(_mm_load_si128((const __m128i *)in));
}

INLINE void pairs_store(char *out, pairs x, bool streams)
{
    vec_store((real *)out, _mm256_castsi256_ps(x), streams);
}

/* The low half. */
INLINE void pairs_store_half(char *out, pairs x, bool streams)
{
    if (streams)
        _mm_stream_si128((__m128i *)out, _mm256_castsi256_si128(x));
    else
        _mm_store_si128((__m128i *)out, _mm256_castsi256_si128(x));
}

INLINE pairs pairs_splat(int32_t x)
{
    return _mm256_set1_epi32(x);
}

/* Part j comes from part j xor the exchange. */
INLINE pairs pairs_exchange(pairs x, int low, int high)
{
    const int64_t first = 0x0706050403020100, second = 0x0F0E0D0C0B0A0908, by = 0x0202020202020202;
    return _mm256_shuffle_epi8(x, _mm256_setr_epi64x(first ^ low * by, second ^ low * by,
                                                     first ^ high * by, second ^ high * by));
}

INLINE int64_t signs_of_lane(int pattern)
{
    uint64_t signs = 0;
    UNROLLED_FOR (j, 4)
        signs |= (uint64_t)(pattern >> j & 1 ? 0xFFFF : 1) << 16 * j;
    return (int64_t)signs;
}

INLINE pairs pairs_negate(pairs x, int low, int high)
{
    return _mm256_sign_epi16(x, _mm256_setr_epi64x(signs_of_lane(low), signs_of_lane(low),
                                                   signs_of_lane(high), signs_of_lane(high)));
}

/* a + b, but a - b for the parts in the pattern. */
INLINE pairs pairs_add(pairs a, pairs b, int negated)
{
    if (negated == 0xF)
        return _mm256_sub_epi16(a, b);
    return _mm256_add_epi16(a, negated ? pairs_negate(b, negated, negated) : b);
}

/* Each pair's dot product, as 32 bits, added to `sum` unless that is NULL. */
INLINE pairs pairs_dot(pairs a, pairs b, const pairs *sum)
{
    const pairs products = _mm256_madd_epi16(a, b);
    return sum ? _mm256_add_epi32(*sum, products) : products;
}

INLINE vec vec_from_sums(pairs x)
{
    return _mm256_cvtepi32_ps(x);
}

/* The real or the imaginary parts. */
INLINE vec vec_from_parts(pairs x, bool low_is_imaginary, bool high_is_imaginary)
{
    const int low = low_is_imaginary ? 0 : 16, high = high_is_imaginary ? 0 : 16;
    if (low || high)
        x = _mm256_sllv_epi32(x, _mm256_setr_epi32(low, low, low, low, high, high, high, high));
    return vec_from_sums(_mm256_srai_epi32(x, 16));
}

INLINE pairs pairs_from_low_bits(vec re, vec im)
{
    return _mm256_blend_epi16(_mm256_castps_si256(re),
                              _mm256_slli_epi32(_mm256_castps_si256(im), 16), 0xAA);
}

/* The larger of a, which is not negative, and |b|. */
INLINE vec vec_larger(vec a, vec b)
{
    return _mm256_max_ps(a, _mm256_andnot_ps(vec_splat(-0.0F), b));
}

INLINE real vec_largest(vec x)
{
    x = _mm256_max_ps(x, vec_swap_halves(x));
    x = _mm256_max_ps(x, vec_rotate_lanes(x, true));
    return _mm256_max_ps(x, vec_swap_spins(x))[0];
}
