/* CGNR: CG on A^+ A x = A^+ b, written for r = b - A x. It minimises the residual. */
#include "solver/krylov.h"

static void iterate(dwf_krylov *k)
{
    dwf_fermion *r = k->r, *p = k->fields[0], *z = k->fields[1], *q = z;
    dwf_scalar *old_zz = &k->scalars[0], alpha, beta, zz, qq;

    dwf_krylov_apply(k, DWF_ADJOINT, z, r);
    dwf_krylov_real_dot(k, &zz, z, z);
    dwf_krylov_beta(k, &beta, &zz, old_zz);
    dwf_krylov_axpy(k, p, z, +1, &beta, p);

    dwf_krylov_apply(k, DWF_PLAIN, q, p);
    dwf_krylov_real_dot(k, &qq, q, q);
    dwf_krylov_divide(k, &alpha, &zz, &qq);
    dwf_krylov_descend(k, &alpha, p, q);
}

const dwf_krylov_method dwf_cgnr = {"CGNR", iterate, .fields = 2, .scalars = 1,
                                    .needs_adjoint = true};
