#include "blocks.h"

#include <math.h>

#include "subset.h"

static const dwf_complex MINUS_ONE = {-1, 0};

/* Complex coefficients around the config's b and c, all different, with b - c unchanged. */
static dwf_action zmobius_action(const bench_config *config)
{
    const int ls = config->lattice.ls;
    dwf_complex b[DWF_MAX_LS], c[DWF_MAX_LS];
    for (int s = 0; s < ls; s++) {
        const dwf_complex offset = {0.2 * cos(M_PI * (s + 0.5) / ls), s % 2 ? -0.1 : 0.1};
        b[s] = (dwf_complex){config->b + offset.re, offset.im};
        c[s] = (dwf_complex){config->c + offset.re, offset.im};
    }
    return dwf_zmobius(ls, config->m5, config->mass, b, c);
}

void create_operator(bench_run *run)
{
    const bench_config *config = run->config;
    const dwf_action action = config->zmobius ? zmobius_action(config)
                                              : dwf_mobius(config->lattice.ls, config->m5,
                                                           config->mass, config->b, config->c);
    require(dwf_operator_create(&run->dirac, run->gauge, &action));
}

/* x = (A - K) x, or its adjoint */
static void apply_asymmetric(const bench_run *run, dwf_mode mode, dwf_fermion *x)
{
    dwf_fermion *odd = new_field(run, DWF_DOUBLE, DWF_ODD),
                *even = new_field(run, DWF_DOUBLE, DWF_EVEN);
    require(dwf_operator_apply(run->dirac, DWF_OFFDIAG, mode, even, x));
    require(dwf_operator_apply(run->dirac, DWF_DIAG_INVERSE, mode, even, even));
    require(dwf_operator_apply(run->dirac, DWF_OFFDIAG, mode, odd, even));
    require(dwf_operator_apply(run->dirac, DWF_DIAG, mode, x, x));
    require(dwf_fermion_axpy(x, MINUS_ONE, odd));
    dwf_fermion_destroy(even);
    dwf_fermion_destroy(odd);
}

dwf_fermion *new_normal_product(const bench_run *run, double shift, const dwf_fermion *x)
{
    dwf_fermion *product = new_double_copy(run, x);
    const dwf_matrix right =
        dwf_operator_best_form(run->dirac) == DWF_SCHUR_BALANCED ? DWF_B_INVERSE : DWF_DIAG_INVERSE;
    require(dwf_operator_apply(run->dirac, right, DWF_PLAIN, product, product));
    apply_asymmetric(run, DWF_PLAIN, product);
    apply_asymmetric(run, DWF_ADJOINT, product);
    require(dwf_operator_apply(run->dirac, right, DWF_ADJOINT, product, product));
    if (shift != 0) {
        dwf_fermion *wide = new_double_copy(run, x);
        require(dwf_fermion_axpy(product, (dwf_complex){shift, 0}, wide));
        dwf_fermion_destroy(wide);
    }
    return product;
}

/* b = b - A x - F x, on one parity. */
static void subtract_product(const bench_run *run, dwf_parity parity, const dwf_fermion *x,
                             dwf_fermion *b)
{
    const dwf_fermion *same = dwf_fermion_part(x, parity);
    const dwf_fermion *other = dwf_fermion_part(x, parity == DWF_EVEN ? DWF_ODD : DWF_EVEN);
    dwf_fermion *term = new_field(run, DWF_DOUBLE, parity);
    require(dwf_operator_apply(run->dirac, DWF_DIAG, DWF_PLAIN, term, same));
    require(dwf_fermion_axpy(dwf_fermion_part(b, parity), MINUS_ONE, term));
    require(dwf_operator_apply(run->dirac, DWF_OFFDIAG, DWF_PLAIN, term, other));
    require(dwf_fermion_axpy(dwf_fermion_part(b, parity), MINUS_ONE, term));
    dwf_fermion_destroy(term);
}

double consume_residual(const bench_run *run, const dwf_fermion *x, dwf_fermion *b)
{
    const double source_norm = norm(b);
    subtract_product(run, DWF_EVEN, x, b);
    subtract_product(run, DWF_ODD, x, b);
    return norm(b) / source_norm;
}
