/* The twisted-mass operator T = A + 2 kappa H (dwf/twisted.h). */
#ifndef DWF_DIRAC_TWISTED_H
#define DWF_DIRAC_TWISTED_H

#include "dirac/hop.h"
#include "dirac/linear.h"
#include "dwf/twisted.h"

/* Q = A - 4 kappa^2 H A^-1 H, in two sweeps. */
typedef struct dwf_twisted_schur {
    dwf_linear linear;
    const dwf_twisted *op;
    dwf_fermion *between_hops;
} dwf_twisted_schur;

struct dwf_twisted {
    dwf_hop *hop;
    dwf_twisted_action action;

    /* What the public calls keep from one to the next, by precision. */
    pthread_mutex_t lock;
    dwf_twisted_schur workspaces[2];
    dwf_fermion *intermediates[2]; /* between X and X^+ */
};

dwf_twisted_schur dwf_twisted_schur_for(const dwf_twisted *op);

/* Refuses a field that the operator cannot act on. */
dwf_status dwf_twisted_check_field(const dwf_twisted *op, const dwf_fermion *field);

/* A, or A^+, on the upper spins. */
double complex dwf_twisted_diagonal(const dwf_twisted *op, bool is_adjoint);

/* Adds out = w x + y to a sweep, where w is `upper` on the upper spins and its conjugate on the
 * lower ones. y may be NULL. */
void dwf_twist_in_sweep(dwf_sweep *sweep, dwf_fermion *out, double complex upper,
                        const dwf_fermion *x, const dwf_fermion *y);

#endif
