/* Restarted generalised conjugate residuals. It minimises the residual over the directions p_j
 * since the last restart, whose images q_j = A p_j it keeps orthogonal. */
#include "solver/krylov.h"

static void iterate(dwf_krylov *k)
{
    const int n = (int)(k->steps % k->restart);
    dwf_fermion *r = k->r, **p = k->fields, **q = p + k->restart;
    dwf_scalar *qq = k->scalars, *beta = qq + k->restart, alpha;

    dwf_krylov_copy(k, p[n], dwf_krylov_precondition(k, r));
    dwf_krylov_apply(k, DWF_PLAIN, q[n], p[n]);

    /* Classical Gram-Schmidt, whose sums can share a sweep. */
    for (int j = 0; j < n; j++)
        dwf_krylov_dot(k, &beta[j], q[j], q[n]);
    for (int j = 0; j < n; j++) {
        dwf_krylov_divide(k, &beta[j], &beta[j], &qq[j]);
        dwf_krylov_axpy(k, p[n], p[n], -1, &beta[j], p[j]);
        dwf_krylov_axpy(k, q[n], q[n], -1, &beta[j], q[j]);
    }

    dwf_krylov_real_dot(k, &qq[n], q[n], q[n]);
    dwf_krylov_dot(k, &alpha, q[n], r);
    dwf_krylov_divide(k, &alpha, &alpha, &qq[n]);
    dwf_krylov_descend(k, &alpha, p[n], q[n]);
}

const dwf_krylov_method dwf_gcr = {"GCR",        iterate,          .fields = 2,
                                   .scalars = 2, .restarts = true, .can_fail = true};
