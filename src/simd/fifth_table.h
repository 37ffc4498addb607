/* Matrices in the fifth dimension: every block of the Möbius operator, its inverse, and products
 * such as B A^-1 are, for each chirality, one cyclic first-order recurrence,
 *
 *     out(s) = direct(s) in(s) + emit(s) z(s'),        z(s) = feed(s) in(s) + keep(s) z(s'),
 *
 * where s' is the slice before s, cyclically: s - 1 if the recurrence ascends, and s + 1 if not. */
#ifndef DWF_SIMD_FIFTH_TABLE_H
#define DWF_SIMD_FIFTH_TABLE_H

#include <complex.h>

#include "simd/format.h"

typedef struct dwf_recurrence {
    bool ascends;
    struct {
        double complex direct, emit, feed, keep;
    } at[DWF_MAX_LS];
} dwf_recurrence;

dwf_recurrence dwf_recurrence_adjoint(const dwf_recurrence *recurrence, int ls);

/* The vectors of a table, for which z is rescaled so that every feed is 1. Each group has these,
 * and after the groups come `lanes` for mixing. DWF_FIFTH_CARRY weighs an input by what it adds to
 * the z that leaves its lane. Mixing vector j weighs the z that leaves the lane j + 1 back by what
 * it adds to the z that enters a lane. */
enum {
    DWF_FIFTH_DIRECT,
    DWF_FIFTH_EMIT,

    DWF_FIFTH_KEEP,
    DWF_FIFTH_CARRY,
    DWF_FIFTH_VECTORS
};

typedef struct dwf_fifth_table {
    /* Each vector is then followed by its imaginary parts, negated in the low half. */
    bool is_complex;
    bool upper_ascends;
    int mixed_lanes;  /* those further back add less than rounding does */
    char *vectors[2]; /* by chirality */
} dwf_fifth_table;

/* The room that a table's vectors need. It must be aligned like a site. */
int64_t dwf_fifth_table_bytes(const dwf_format *format);

/* The two chiralities run in opposite directions. */
dwf_fifth_table dwf_fifth_table_fill(char *room, const dwf_format *format,
                                     const dwf_recurrence by_chirality[2]);

#endif
