/* Shamir's operator on the five-dimensional checkerboard (dwf/shamir5d.h). */
#ifndef DWF_DIRAC_SHAMIR5D_H
#define DWF_DIRAC_SHAMIR5D_H

#include "dirac/operator.h"
#include "dwf/shamir5d.h"

/* Q = 1 - kappa^2 D D, in two sweeps. */
typedef struct dwf_shamir5d {
    dwf_linear linear;
    const dwf_operator *op;
    dwf_parity parity;            /* 5D, of its input */
    dwf_fifth_table tables[2][2]; /* S: [is adjoint][whether the input holds the odd s] */
    char *room;
    dwf_fermion *between_hops;
} dwf_shamir5d;

/* Refuses an action that has no such checkerboard, and a field that is not one half of it. */
dwf_status dwf_shamir5d_check(const dwf_operator *op, const dwf_fermion *field);

dwf_shamir5d dwf_shamir5d_for(const dwf_operator *op, dwf_parity parity);

#endif
