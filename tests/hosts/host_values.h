/* Fingerprints that the real CPS and Chroma gave, kept in values/. */
#ifndef HOSTS_HOST_VALUES_H
#define HOSTS_HOST_VALUES_H

#include "harness/rig.h"

#define OPERATOR_TOLERANCE 1e-13
#define SOLUTION_TOLERANCE 1e-11

extern const int host_dims[4];

/* The links that a host hands over: made by formula, with antiperiodic time folded in. */
ref_field host_links(uint64_t seed);

/* Compares the fingerprint of `field` with the line of that file which the format names. */
void check_line(const char *file, ref_field field, double tolerance, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#endif
