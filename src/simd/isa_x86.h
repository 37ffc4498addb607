/* The words that AVX2 and AVX-512 spell alike, given `vec` and INTRINSIC. */

INLINE vec vec_load(const real *in)
{
    return INTRINSIC(load)(in);
}

INLINE void vec_store(real *out, vec x, bool streams)
{
    if (streams)
        INTRINSIC(stream)(out, x);
    else
        INTRINSIC(store)(out, x);
}

INLINE vec vec_splat(real x)
{
    return INTRINSIC(set1)(x);
}

INLINE vec vec_add(vec a, vec b)
{
    return INTRINSIC(add)(a, b);
}

INLINE vec vec_sub(vec a, vec b)
{
    return INTRINSIC(sub)(a, b);
}

INLINE vec vec_mul(vec a, vec b)
{
    return INTRINSIC(mul)(a, b);
}

INLINE vec vec_fma(vec a, vec b, vec c)
{
    return INTRINSIC(fmadd)(a, b, c);
}

INLINE vec vec_fnma(vec a, vec b, vec c)
{
    return INTRINSIC(fnmadd)(a, b, c);
}

INLINE vec vec_flip_signs(vec x, vec signs)
{
    return INTRINSIC(xor)(x, signs);
}

INLINE vec vec_settled(vec x)
{
    __asm__ volatile("" : : "v"(x));
    return x;
}
