/* A is one complex number for each chirality, so each hop's epilogue is a single weighing. */
#include "dirac/twisted.h"

#include <math.h>

#include "core/memory.h"
#include "core/status.h"
#include "dirac/operator.h"

dwf_twisted_action dwf_twisted_mass(double kappa, double mu)
{
    return (dwf_twisted_action){
        .kappa = kappa, .mu = mu, .boundary = dwf_boundary_antiperiodic_time()};
}

dwf_twisted_action dwf_wilson(double kappa)
{
    return dwf_twisted_mass(kappa, 0);
}

static dwf_status check_action(const dwf_twisted_action *action)
{
    DWF_REQUIRE(action, "the action is NULL");
    DWF_TRY(dwf_check_reserved(action->reserved, "dwf_twisted_action"));
    DWF_REQUIRE(isfinite(action->kappa * action->mu),
                "kappa is %g and mu is %g, but both must be finite", action->kappa, action->mu);
    return dwf_boundary_check(&action->boundary);
}

dwf_status dwf_twisted_set_action(dwf_twisted *op, const dwf_twisted_action *action)
{
    DWF_REQUIRE(op, "the operator is NULL");
    DWF_TRY(dwf_comm_agree(op->hop->gauge->lattice->comm, check_action(action)));
    op->action = *action;
    dwf_hop_set_boundary(op->hop, &action->boundary);
    return DWF_OK;
}

dwf_status dwf_twisted_create(dwf_twisted **op, const dwf_gauge *gauge,
                              const dwf_twisted_action *action)
{
    DWF_REQUIRE(op, "the place for the new operator is NULL");
    *op = NULL;
    dwf_hop *hop = NULL;
    DWF_TRY(dwf_hop_create(&hop, gauge, dwf_boundary_periodic()));
    dwf_twisted *made = dwf_allocate_zeroed(1, sizeof *made, "an operator");
    const dwf_status status =
        dwf_comm_agree(gauge->lattice->comm, made ? check_action(action) : DWF_ERROR_MEMORY);
    if (!made || status != DWF_OK) {
        dwf_free(made);
        dwf_hop_destroy(hop);
        return status;
    }
    made->hop = hop;
    made->action = *action;
    made->workspaces[DWF_DOUBLE] = made->workspaces[DWF_SINGLE] = dwf_twisted_schur_for(made);
    dwf_hop_set_boundary(hop, &action->boundary);
    pthread_mutex_init(&made->lock, NULL);
    *op = made;
    return DWF_OK;
}

void dwf_twisted_destroy(dwf_twisted *op)
{
    if (!op)
        return;
    for (dwf_precision precision = DWF_DOUBLE; precision <= DWF_SINGLE; precision++) {
        dwf_fermion_destroy(op->workspaces[precision].between_hops);
        dwf_fermion_destroy(op->intermediates[precision]);
    }
    dwf_hop_destroy(op->hop);
    pthread_mutex_destroy(&op->lock);
    dwf_free(op);
}

dwf_status dwf_twisted_check_field(const dwf_twisted *op, const dwf_fermion *field)
{
    DWF_REQUIRE(op, "the operator is NULL");
    return dwf_hop_check_field(op->hop, field);
}

double complex dwf_twisted_diagonal(const dwf_twisted *op, bool is_adjoint)
{
    return 1 + (is_adjoint ? -2 : 2) * op->action.kappa * op->action.mu * I;
}

void dwf_twist_in_sweep(dwf_sweep *sweep, dwf_fermion *out, double complex upper,
                        const dwf_fermion *x, const dwf_fermion *y)
{
    dwf_weights weights[2];
    for (int s = 0; s < x->format.ls; s++) {
        weights[0].at[s] = upper;
        weights[1].at[s] = conj(upper);
    }
    dwf_sweep_weigh(sweep, out, &weights[0], &weights[1], x, y);
}

/* Makes `*field` have that parity, and the Ls and precision of `like`. */
static dwf_status reshape(dwf_fermion **field, const dwf_fermion *like, dwf_parity parity)
{
    if (*field && (*field)->precision == like->precision && (*field)->format.ls == like->format.ls)
        return DWF_OK;
    dwf_fermion_destroy(*field);
    const dwf_fermion shape =
        dwf_fermion_shape(like->lattice, like->format.ls, like->precision, parity);
    return dwf_fermion_create_like(field, &shape);
}

static dwf_status prepare(dwf_linear *linear, const dwf_fermion *like)
{
    dwf_twisted_schur *self = (dwf_twisted_schur *)linear;
    DWF_TRY(dwf_hop_prepare(self->op->hop, like));
    return reshape(&self->between_hops, like, DWF_EVEN);
}

static void release(dwf_linear *linear)
{
    dwf_twisted_schur *self = (dwf_twisted_schur *)linear;
    dwf_fermion_destroy(self->between_hops);
    self->between_hops = NULL;
}

/* Sets between_hops = -4 kappa^2 A^-1 H in. */
static dwf_status run_first_hop(const dwf_twisted_schur *self, bool is_adjoint,
                                const dwf_fermion *in)
{
    const double kappa = self->op->action.kappa;
    dwf_fermion_relabel(self->between_hops, !in->parity);
    dwf_sweep sweep;
    const dwf_fermion *hopped =
        dwf_hop_open_sweep(self->op->hop, &sweep, is_adjoint, self->between_hops, in);
    dwf_twist_in_sweep(&sweep, self->between_hops,
                       -4 * kappa * kappa / dwf_twisted_diagonal(self->op, is_adjoint), hopped,
                       NULL);
    return dwf_sweep_run(&sweep);
}

static dwf_status apply(dwf_linear *linear, bool is_adjoint, const dwf_fermion *in,
                        bool was_anticipated, dwf_sweep *last, dwf_terms *result)
{
    (void)was_anticipated;
    const dwf_twisted_schur *self = (dwf_twisted_schur *)linear;
    DWF_TRY(run_first_hop(self, is_adjoint, in));
    dwf_fermion *sum = dwf_hop_open_sweep(self->op->hop, last, is_adjoint, in, self->between_hops);
    dwf_twist_in_sweep(last, sum, dwf_twisted_diagonal(self->op, is_adjoint), in, sum);
    *result = *DWF_TERMS({1, sum});
    return DWF_OK;
}

dwf_twisted_schur dwf_twisted_schur_for(const dwf_twisted *op)
{
    return (dwf_twisted_schur){.linear = {.prepare = prepare,
                                          .release = release,
                                          .apply = apply,
                                          .least_precision = DWF_SINGLE},
                               .op = op};
}

static dwf_status run_matrix(dwf_twisted *op, dwf_matrix matrix, bool is_adjoint, dwf_fermion *out,
                             const dwf_fermion *in)
{
    const double complex a = dwf_twisted_diagonal(op, is_adjoint);
    dwf_sweep sweep;
    if (matrix == DWF_DIAG || matrix == DWF_DIAG_INVERSE) {
        dwf_sweep_begin(&sweep, out);
        dwf_twist_in_sweep(&sweep, out, matrix == DWF_DIAG ? a : 1 / a, in, NULL);
    } else if (matrix == DWF_SCHUR_ASYM) {
        dwf_twisted_schur *schur = &op->workspaces[in->precision];
        DWF_TRY(prepare(&schur->linear, in));
        DWF_TRY(run_first_hop(schur, is_adjoint, in));
        const dwf_fermion *hopped =
            dwf_hop_open_sweep(op->hop, &sweep, is_adjoint, out, schur->between_hops);
        dwf_twist_in_sweep(&sweep, out, a, in, hopped);
    } else {
        DWF_TRY(dwf_hop_prepare(op->hop, in));
        dwf_fermion *hopped = dwf_hop_open_sweep(op->hop, &sweep, is_adjoint, out, in);
        dwf_sweep_combine(&sweep, matrix == DWF_M ? hopped : out,
                          DWF_TERMS({2 * op->action.kappa, hopped}));
        if (matrix == DWF_M)
            dwf_twist_in_sweep(&sweep, out, a, in, hopped);
    }
    return dwf_sweep_run(&sweep);
}

static dwf_status run_normal(dwf_twisted *op, dwf_matrix matrix, dwf_fermion *out,
                             const dwf_fermion *in)
{
    dwf_fermion **whole = &op->intermediates[in->precision];
    DWF_TRY(reshape(whole, in, DWF_WHOLE));
    dwf_fermion *between = dwf_fermion_part(*whole, dwf_matrix_parity(matrix, in->parity));
    DWF_TRY(run_matrix(op, matrix, false, between, in));
    return run_matrix(op, matrix, true, out, between);
}

dwf_status dwf_twisted_apply(dwf_twisted *op, dwf_matrix matrix, dwf_mode mode, dwf_fermion *out,
                             const dwf_fermion *in)
{
    DWF_TRY(dwf_twisted_check_field(op, in));
    DWF_REQUIRE(matrix != DWF_DMINUS && matrix != DWF_B_INVERSE && matrix <= DWF_SCHUR_ASYM,
                "the twisted-mass operator has no B, and no Schur form but DWF_SCHUR_ASYM");
    DWF_TRY(dwf_matrix_check(matrix, mode, out, in));
    pthread_mutex_lock(&op->lock);
    const dwf_status status = mode == DWF_NORMAL
                                  ? run_normal(op, matrix, out, in)
                                  : run_matrix(op, matrix, mode == DWF_ADJOINT, out, in);
    pthread_mutex_unlock(&op->lock);
    return status;
}
