/* Van der Vorst's BiCGStab. */
#include <float.h>
#include <math.h>

#include "solver/krylov.h"

enum { OLD_RHO, ALPHA, OMEGA, SHADOW_NORM2, SCALARS };

/* Sets rho = <shadow, r>, where the shadow is r itself in the columns that start afresh. */
static void find_rho(dwf_krylov *k, dwf_fermion *shadow, dwf_scalar *rho)
{
    dwf_scalar keeps, takes;
    bool renews = false;
    for (int c = 0; c < k->columns; c++) {
        keeps.at[c] = k->goes_on[c];
        takes.at[c] = k->is_active[c] && !k->goes_on[c];
        k->scalars[SHADOW_NORM2].at[c] =
            k->goes_on[c] ? k->scalars[SHADOW_NORM2].at[c] : k->rr.at[c];
        renews = renews || takes.at[c] != 0;
    }
    if (renews) {
        dwf_krylov_axpy(k, shadow, NULL, +1, &keeps, shadow);
        dwf_krylov_axpy(k, shadow, shadow, +1, &takes, k->r);
    }
    dwf_krylov_dot(k, rho, shadow, k->r);
    dwf_krylov_flush(k);
}

/* A column starts afresh if its rho is lost in rounding. A point source's second rho is 0. */
static bool restarts_some(dwf_krylov *k, const dwf_scalar *rho)
{
    const double epsilon = k->r->precision == DWF_DOUBLE ? DBL_EPSILON : FLT_EPSILON;
    bool restarts = false;
    for (int c = 0; c < k->columns; c++)
        if (k->goes_on[c] &&
            cabs(rho->at[c]) <
                epsilon * sqrt(creal(k->scalars[SHADOW_NORM2].at[c] * k->rr.at[c]))) {
            k->goes_on[c] = false;
            restarts = true;
        }
    return restarts;
}

static void iterate(dwf_krylov *k)
{
    dwf_fermion *r = k->r, *shadow = k->fields[0], *p = k->fields[1], *v = k->fields[2],
                *t = k->fields[3];
    dwf_scalar *alpha = &k->scalars[ALPHA], *omega = &k->scalars[OMEGA], rho, beta, sigma, tt;

    find_rho(k, shadow, &rho);
    if (restarts_some(k, &rho))
        find_rho(k, shadow, &rho);

    /* p = r + beta (p / omega - v), with beta = alpha rho / old rho */
    dwf_krylov_beta(k, &beta, &rho, &k->scalars[OLD_RHO]);
    for (int c = 0; c < k->columns; c++)
        beta.at[c] *= alpha->at[c];
    dwf_krylov_divide(k, omega, &beta, omega);
    dwf_krylov_axpy(k, p, r, +1, omega, p);
    dwf_krylov_axpy(k, p, p, -1, &beta, v);

    const dwf_fermion *y = dwf_krylov_precondition(k, p);
    dwf_krylov_dot(k, &sigma, shadow, dwf_krylov_apply(k, DWF_PLAIN, v, y));
    dwf_krylov_divide(k, alpha, &rho, &sigma);
    dwf_krylov_descend(k, alpha, y, v);

    const dwf_fermion *z = dwf_krylov_precondition(k, r);
    dwf_krylov_dot(k, omega, dwf_krylov_apply(k, DWF_PLAIN, t, z), r);
    dwf_krylov_real_dot(k, &tt, t, t);
    dwf_krylov_divide(k, omega, omega, &tt);
    dwf_krylov_descend(k, omega, z, t);
}

const dwf_krylov_method dwf_bicgstab = {"BiCGStab", iterate, .fields = 4, .scalars = SCALARS,
                                        .can_fail = true};
