/* Conjugate residuals, for a Hermitian A, which may be indefinite. It minimises the residual. */
#include "solver/krylov.h"

static void iterate(dwf_krylov *k)
{
    dwf_fermion *r = k->r, *p = k->fields[0], *q = k->fields[1], *w = k->fields[2];
    dwf_scalar *old_rho = &k->scalars[0], alpha, beta, rho, qq;

    const dwf_fermion *z = dwf_krylov_precondition(k, r);
    dwf_krylov_apply(k, DWF_PLAIN, w, z);
    dwf_krylov_real_dot(k, &rho, r, w);
    dwf_krylov_beta(k, &beta, &rho, old_rho);
    dwf_krylov_axpy(k, p, z, +1, &beta, p);
    dwf_krylov_axpy(k, q, w, +1, &beta, q);

    dwf_krylov_real_dot(k, &qq, q, q);
    dwf_krylov_divide(k, &alpha, &rho, &qq);
    dwf_krylov_descend(k, &alpha, p, q);
}

const dwf_krylov_method dwf_cr = {"CR", iterate, .fields = 3, .scalars = 1,
                                  .needs_hermitian = true};
