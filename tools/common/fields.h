/* The fields of fixture.h on a lattice. Results have the same bits on any threads and ranks. */
#ifndef COMMON_FIELDS_H
#define COMMON_FIELDS_H

#include "dwf/dwf.h"

enum { FINGERPRINT_SIZE = 5 };

/* n = x + Lx (y + Ly (z + Lz t)) */
int64_t site_number(const int dims[4], const int x[4]);

dwf_status fill_gauge(dwf_gauge *gauge, uint64_t seed, double eps);
dwf_status fill_fermion(dwf_fermion *field, uint64_t seed);

/* Over the sites that the field holds. */
dwf_status take_fingerprint(const dwf_fermion *field, double fingerprint[FINGERPRINT_SIZE]);

/* The largest difference: relative in f0, and on the scale sqrt(f0) in the others. It is NaN or
 * infinite if either holds such a value, so test it with `distance <= tolerance`. */
double fingerprint_distance(const double found[FINGERPRINT_SIZE],
                            const double expected[FINGERPRINT_SIZE]);

/* |difference| / scale, with 0 / 0 as 0. */
double scaled_difference(double difference, double scale);

/* The larger one, or NaN if either is. */
double worse_of(double a, double b);

#endif
