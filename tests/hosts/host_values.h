/* Fingerprints that the real CPS and Chroma gave, kept in values/. */
#ifndef HOSTS_HOST_VALUES_H
#define HOSTS_HOST_VALUES_H

#include <stdio.h>

#include "harness/rig.h"

#define OPERATOR_TOLERANCE 1e-13
#define SOLUTION_TOLERANCE 1e-11

extern const int host_dims[4];

/* The links that a host hands over: made by formula, with antiperiodic time folded in. */
ref_field host_links(uint64_t seed);

void check_named_line(const char *file, ref_field field, double tolerance, const char *name);

/* Compares the fingerprint of `field` with the line of that file which a printf format names. */
#define check_line(file, field, tolerance, ...)                                                    \
    do {                                                                                           \
        char line_name[64];                                                                        \
        snprintf(line_name, sizeof line_name, __VA_ARGS__);                                        \
        check_named_line(file, field, tolerance, line_name);                                       \
    } while (0)

#endif
