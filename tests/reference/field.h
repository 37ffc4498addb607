/* The reference's fields: plain global arrays. Every result is a new field in the pool. */
#ifndef REFERENCE_FIELD_H
#define REFERENCE_FIELD_H

#include <complex.h>

#include "dwf/base.h"
#include "reference/pool.h"

enum { REF_SPINOR = 12, REF_LINK = 9 };

/* [site][slice][width], with sites in lexicographic order. A fermion has one slice per s, each
 * [spin][colour]; links have one per direction, each [row][column]. A field of one parity is a
 * whole one that is zero on the other. */
typedef struct ref_field {
    int dims[4];
    int slices, width;
    int64_t sites, count;
    double complex *values;
} ref_field;

static inline double complex *ref_at(ref_field field, int64_t site, int slice)
{
    return field.values + (site * field.slices + slice) * field.width;
}

static inline double complex ref_complex(dwf_complex z)
{
    return z.re + z.im * I;
}

int64_t ref_site(const int dims[4], const int x[4]);
void ref_coords(const int dims[4], int64_t site, int x[4]);
int ref_coord(const int dims[4], int64_t site, int mu);
int64_t ref_neighbour(const int dims[4], int64_t site, int mu, int step);
dwf_parity ref_parity(const int dims[4], int64_t site);

ref_field ref_zero(const int dims[4], int slices, int width);
ref_field ref_zero_like(ref_field field);

/* The fields of fixture.h. With eps = 0 the links are 1. */
ref_field ref_fermion(const int dims[4], int ls, uint64_t seed);
ref_field ref_links(const int dims[4], uint64_t seed, double eps);

/* 1 in that spin, colour 0 and s = 0 at the origin. */
ref_field ref_point(const int dims[4], int ls, int spin);

ref_field ref_scale(double complex a, ref_field x);
ref_field ref_axpy(ref_field y, double complex a, ref_field x); /* y + a x */
ref_field ref_restrict(ref_field x, dwf_parity parity);
ref_field ref_time_slice(ref_field x, int t);
ref_field ref_column(ref_field x, int s); /* a 4D field */
ref_field ref_round(ref_field x, dwf_precision precision);

double complex ref_dot(ref_field x, ref_field y);
double ref_norm(ref_field x);

#endif
