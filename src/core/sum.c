#include "core/sum.h"

#include <math.h>
#include <string.h>

/* The digits come first, least significant first, in units of 2^-1074. The last is signed. */
enum { DIGITS = 68, TERMS_SINCE_CARRY = DIGITS, PLUS_INFINITIES, MINUS_INFINITIES, NANS };
enum { MOST_TERMS_SINCE_CARRY = 1 << 29, LEAST_EXPONENT = -1074 };
_Static_assert(NANS + 1 == (int)DWF_SUM_WORDS, "dwf_sum has the wrong size");

void dwf_sum_carry(dwf_sum *sum)
{
    for (int i = 0; i < DIGITS - 1; i++) {
        sum->words[i + 1] += sum->words[i] >> 32;
        sum->words[i] &= UINT32_MAX;
    }
    sum->words[TERMS_SINCE_CARRY] = 1;
}

void dwf_sum_add(dwf_sum *sum, double term)
{
    uint64_t bits = 0;
    memcpy(&bits, &term, sizeof bits);
    const unsigned exponent = bits >> 52 & 0x7FF;
    const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    const int64_t sign = bits >> 63 ? -1 : 1;
    if (exponent == 0x7FF) {
        sum->words[fraction ? NANS : sign > 0 ? PLUS_INFINITIES : MINUS_INFINITIES]++;
        return;
    }
    const uint64_t mantissa = exponent ? fraction | UINT64_C(1) << 52 : fraction;
    const unsigned position = exponent ? exponent - 1 : 0, shift = position % 32;
    const uint64_t upper = mantissa >> (32 - shift);
    int64_t *digit = sum->words + position / 32;
    digit[0] += sign * (int64_t)(mantissa << shift & UINT32_MAX);
    digit[1] += sign * (int64_t)(upper & UINT32_MAX);
    digit[2] += sign * (int64_t)(upper >> 32);
    if (++sum->words[TERMS_SINCE_CARRY] > MOST_TERMS_SINCE_CARRY)
        dwf_sum_carry(sum);
}

void dwf_sum_merge(dwf_sum *sum, const dwf_sum *other)
{
    for (int i = 0; i < DWF_SUM_WORDS; i++)
        sum->words[i] += other->words[i];
    if (sum->words[TERMS_SINCE_CARRY] > MOST_TERMS_SINCE_CARRY)
        dwf_sum_carry(sum);
}

/* Of a carried sum that is not negative. */
static double nearest_double(const int64_t *digits)
{
    int top = DIGITS - 1;
    while (top > 2 && digits[top] == 0)
        top--;
    /* Three digits hold more than a double's bits. A last bit stands for all that are below. */
    __extension__ unsigned __int128 leading = 0;
    for (int i = top; i > top - 3; i--)
        leading = leading << 32 | (uint64_t)digits[i];
    for (int i = 0; i <= top - 3; i++)
        leading |= digits[i] != 0;
    return ldexp((double)leading, 32 * (top - 2) + LEAST_EXPONENT);
}

double dwf_sum_value(const dwf_sum *sum)
{
    const int64_t *words = sum->words;
    if (words[NANS] || (words[PLUS_INFINITIES] && words[MINUS_INFINITIES]))
        return NAN;
    if (words[PLUS_INFINITIES] || words[MINUS_INFINITIES])
        return words[PLUS_INFINITIES] ? INFINITY : -INFINITY;

    dwf_sum carried = *sum;
    dwf_sum_carry(&carried);
    if (carried.words[DIGITS - 1] >= 0)
        return nearest_double(carried.words);
    for (int i = 0; i < DIGITS; i++)
        carried.words[i] = -carried.words[i];
    dwf_sum_carry(&carried);
    return -nearest_double(carried.words);
}
