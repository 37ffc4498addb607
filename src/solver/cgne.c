/* CGNE, or Craig's method: CG on A A^+ y = b, written for x = A^+ y. It minimises the error. */
#include "solver/krylov.h"

static void iterate(dwf_krylov *k)
{
    dwf_fermion *r = k->r, *p = k->fields[0];
    dwf_scalar *old_rr = &k->scalars[0], alpha, beta, pp;

    dwf_krylov_beta(k, &beta, &k->rr, old_rr);
    dwf_krylov_axpy(k, p, dwf_krylov_apply(k, DWF_ADJOINT, NULL, r), +1, &beta, p);

    dwf_krylov_real_dot(k, &pp, p, p);
    dwf_krylov_divide(k, &alpha, &k->rr, &pp);
    dwf_krylov_descend(k, &alpha, p, dwf_krylov_apply(k, DWF_PLAIN, NULL, p));
}

const dwf_krylov_method dwf_cgne = {"CGNE", iterate, .fields = 1, .scalars = 1,
                                    .needs_adjoint = true};
