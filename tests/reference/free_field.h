/* Exact results on unit links, from momentum space. Phases must have modulus 1. */
#ifndef REFERENCE_FREE_FIELD_H
#define REFERENCE_FREE_FIELD_H

#include "reference/operator.h"

/* The momentum with these wave numbers that the boundary allows. */
void ref_momentum(const int dims[4], const dwf_boundary *boundary, const int k[4], double p[4]);

/* H on a plane wave: the spin matrix -sum_mu (cos p_mu - i gamma_mu sin p_mu). */
void ref_free_hop(const double p[4], double complex h[4][4]);

/* export_physical(M^-1 import_physical(ref_point(spin))). */
ref_field ref_free_propagator(const int dims[4], const dwf_action *action, int spin);

#endif
