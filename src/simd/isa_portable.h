/* The vector vocabulary, for any 64-bit processor, on the compiler's 128-bit vectors.
 * A vector has two halves; a half has lanes; a lane is the two spins of one s. */

typedef real half __attribute__((vector_size(16)));
typedef int32_t half_bits __attribute__((vector_size(16)));

typedef struct vec {
    half low, high;
} vec;

/* Vectors in memory are aligned. */
enum { VEC_REGISTERS = 16 };

INLINE vec vec_load(const real *in)
{
    return (vec){((const half *)in)[0], ((const half *)in)[1]};
}

/* A streaming store bypasses the caches, where the instruction set has one. */
INLINE void vec_store(real *out, vec x, bool streams)
{
    (void)streams;
    ((half *)out)[0] = x.low;
    ((half *)out)[1] = x.high;
}

INLINE vec vec_splat(real x)
{
    return (vec){x - (half){0}, x - (half){0}};
}

INLINE vec vec_add(vec a, vec b)
{
    return (vec){a.low + b.low, a.high + b.high};
}

INLINE vec vec_sub(vec a, vec b)
{
    return (vec){a.low - b.low, a.high - b.high};
}

INLINE vec vec_mul(vec a, vec b)
{
    return (vec){a.low * b.low, a.high * b.high};
}

/* c + a b, and c - a b; rounded once, where the instruction set can. */
INLINE vec vec_fma(vec a, vec b, vec c)
{
    return vec_add(c, vec_mul(a, b));
}

INLINE vec vec_fnma(vec a, vec b, vec c)
{
    return vec_sub(c, vec_mul(a, b));
}

/* Negates x where `signs` is -0, and leaves it where `signs` is +0. */
INLINE vec vec_flip_signs(vec x, vec signs)
{
    return (vec){(half)((half_bits)x.low ^ (half_bits)signs.low),
                 (half)((half_bits)x.high ^ (half_bits)signs.high)};
}

/* Makes the compiler compute x by now. It would rather put off sums, and spill their terms. */
INLINE vec vec_settled(vec x)
{
    return x;
}

/* Exchanges the elements whose numbers differ by `distance`. */
INLINE half half_swap(half x, int distance)
{
    half swapped = x;
    UNROLLED_FOR (i, 16 / DWF_REAL_BYTES)
        swapped[i] = x[(i ^ distance) % (16 / DWF_REAL_BYTES)];
    return swapped;
}

INLINE vec vec_swap_spins(vec x)
{
    return (vec){half_swap(x.low, 1), half_swap(x.high, 1)};
}

INLINE vec vec_low_halves(vec a, vec b)
{
    return (vec){a.low, b.low};
}

INLINE vec vec_high_halves(vec a, vec b)
{
    return (vec){a.high, b.high};
}

INLINE vec vec_swap_halves(vec x)
{
    return (vec){x.high, x.low};
}

/* Moves each lane to the next higher or lower one, cyclically within its half. */
INLINE vec vec_rotate_lanes(vec x, bool upwards)
{
    (void)upwards;
    return (vec){half_swap(x.low, 2), half_swap(x.high, 2)};
}

/* The sum of all elements, in a fixed order. */
INLINE real vec_total(vec x)
{
    const half sum = x.low + x.high;
    real total = 0;
    UNROLLED_FOR (i, 16 / DWF_REAL_BYTES)
        total += sum[i];
    return total;
}

/* A vector of doubles, which can be indexed, loaded from as many reals. */
typedef double doubles __attribute__((vector_size(16)));

INLINE doubles doubles_load(const real *in)
{
    return (doubles){in[0], in[1]};
}

INLINE doubles doubles_fma(doubles a, doubles b, doubles c)
{
    return c + a * b;
}
