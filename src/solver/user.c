#include "solver/user.h"

#include "core/status.h"
#include "solver/solve.h"

/* The operator itself, or its Schur complement on the odd sites. */
typedef struct adapter {
    dwf_linear linear;
    const dwf_user_operator *user;
    bool is_schur;
    dwf_fermion *out, *other; /* a Schur complement has both, and they are whole */
} adapter;

static void release(dwf_linear *linear)
{
    adapter *self = (adapter *)linear;
    dwf_fermion_destroy(self->out);
    dwf_fermion_destroy(self->other);
    self->out = self->other = NULL;
}

static dwf_status prepare(dwf_linear *linear, const dwf_fermion *like)
{
    adapter *self = (adapter *)linear;
    if (self->out && self->out->precision == like->precision)
        return DWF_OK;
    release(linear);
    const int ls = like->format.ls;
    const dwf_parity parity = self->is_schur ? DWF_WHOLE : like->parity;
    if (self->is_schur)
        DWF_TRY(dwf_fermion_create(&self->other, like->lattice, ls, like->precision, parity));
    return dwf_fermion_create(&self->out, like->lattice, ls, like->precision, parity);
}

/* `matrix` is DWF_M for the operator itself. */
static dwf_status call(const dwf_user_operator *op, dwf_matrix matrix, bool is_adjoint,
                       dwf_fermion *out, const dwf_fermion *in)
{
    const dwf_mode mode = is_adjoint && !op->positive && !op->hermitian ? DWF_ADJOINT : DWF_PLAIN;
    const dwf_status status = matrix == DWF_M ? op->apply(mode, out, in, op->user)
                                              : op->apply_block(matrix, mode, out, in, op->user);
    /* Such a status, from a solve inside the operator, must not pass for this solve's outcome. */
    if (status >= DWF_LIMIT_REACHED)
        return DWF_FAIL(DWF_ERROR_ARGUMENT, "the caller's operator failed: %s",
                        dwf_status_name(status));
    return status;
}

static dwf_status apply_schur(const adapter *self, bool is_adjoint, const dwf_fermion *in,
                              dwf_terms *result)
{
    dwf_fermion *a = self->out->parts, *b = self->other->parts;
    DWF_TRY(call(self->user, DWF_OFFDIAG, is_adjoint, &a[DWF_EVEN], in));
    DWF_TRY(call(self->user, DWF_DIAG_INVERSE, is_adjoint, &b[DWF_EVEN], &a[DWF_EVEN]));
    DWF_TRY(call(self->user, DWF_OFFDIAG, is_adjoint, &a[DWF_ODD], &b[DWF_EVEN]));
    *result = *DWF_TERMS({1, &b[DWF_ODD]}, {-1, &a[DWF_ODD]});
    return call(self->user, DWF_DIAG, is_adjoint, &b[DWF_ODD], in);
}

static dwf_status apply(dwf_linear *linear, bool is_adjoint, const dwf_fermion *in,
                        bool was_anticipated, dwf_sweep *last, dwf_terms *result)
{
    (void)was_anticipated;
    const adapter *self = (adapter *)linear;
    dwf_sweep_begin(last, in);
    if (self->is_schur)
        return apply_schur(self, is_adjoint, in, result);
    *result = *DWF_TERMS({1, self->out});
    return call(self->user, DWF_M, is_adjoint, self->out, in);
}

/* Sets `other` to the whole x that has these odd sites. */
static dwf_status complete_x(const dwf_problem *problem, const dwf_fermion *odd_x, bool rounds)
{
    const adapter *self = (const adapter *)problem->posed;
    dwf_fermion *rest = &self->out->parts[DWF_EVEN], *even_x = &self->other->parts[DWF_EVEN];
    DWF_TRY(call(self->user, DWF_OFFDIAG, false, rest, odd_x));
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, rest);
    const dwf_fermion *b = dwf_sweep_in_precision(&sweep, problem->b, DWF_DOUBLE);
    dwf_sweep_combine(&sweep, rest, DWF_TERMS({1, b}, {-1, rest}));
    DWF_TRY(dwf_sweep_run(&sweep));
    DWF_TRY(call(self->user, DWF_DIAG_INVERSE, false, even_x, rest));
    dwf_sweep_begin(&sweep, even_x);
    dwf_sweep_copy(&sweep, even_x, dwf_rounded_in_sweep(&sweep, even_x, rounds));
    dwf_sweep_copy(&sweep, problem->x, even_x);
    DWF_TRY(dwf_sweep_run(&sweep));
    return dwf_fermion_copy(&self->other->parts[DWF_ODD], odd_x);
}

/* The residual comes from the operator itself, so blocks that differ from it cannot pass. */
static dwf_status measure_whole(const dwf_problem *problem, const dwf_fermion *odd_x, bool rounds,
                                dwf_meter *meter)
{
    const adapter *self = (const adapter *)problem->posed;
    DWF_TRY(complete_x(problem, odd_x, rounds));
    DWF_TRY(call(self->user, DWF_M, false, self->out, self->other));
    for (dwf_parity parity = DWF_EVEN; parity <= DWF_ODD; parity++) {
        dwf_sweep sweep;
        dwf_sweep_begin(&sweep, &self->out->parts[parity]);
        const dwf_fermion *b = dwf_sweep_in_precision(&sweep, problem->b, DWF_DOUBLE);
        dwf_meter_residual(meter, &sweep, *DWF_TERMS({1, b}, {-1, self->out}), parity == DWF_ODD);
        dwf_meter_solution(meter, &sweep, self->other);
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    return DWF_OK;
}

static dwf_status pose(dwf_problem *problem, adapter adapters[2], const dwf_user_operator *op,
                       const dwf_fermion *b, dwf_equation unless_positive, bool may_precondition)
{
    DWF_REQUIRE(op && op->apply, "the operator, or its apply function, is NULL");
    DWF_REQUIRE(b, "a field is NULL");
    DWF_TRY(dwf_check_reserved(op->reserved, "dwf_user_operator"));
    const bool is_schur = may_precondition && op->apply_block && b->parity == DWF_WHOLE;
    const bool is_hermitian = op->positive || op->hermitian;
    adapters[0] = adapters[1] =
        (adapter){.linear = {.prepare = prepare,
                             .release = release,
                             .apply = apply,
                             .least_precision = op->has_single ? DWF_SINGLE : DWF_DOUBLE},
                  .user = op,
                  .is_schur = is_schur};
    *problem = (dwf_problem){.b = b,
                             .equation = op->positive ? DWF_EQUATION_POSITIVE : unless_positive,
                             .parity = is_schur ? DWF_ODD : b->parity,
                             .is_hermitian = is_hermitian,
                             .lacks_adjoint = op->no_adjoint && !is_hermitian,
                             .posed = &adapters[0].linear,
                             .exact = &adapters[0].linear,
                             .sloppy = &adapters[1].linear,
                             .measure = is_schur ? measure_whole : dwf_problem_measure_posed};
    return DWF_OK;
}

dwf_status dwf_solve_applied(const dwf_user_operator *op, bool by_column, dwf_fermion *x,
                             const dwf_fermion *b, const dwf_solve_params *params,
                             dwf_solve_stats *stats)
{
    adapter adapters[2];
    dwf_problem problem;
    const dwf_status status = pose(&problem, adapters, op, b, DWF_EQUATION_GENERAL,
                                   !params || !params->no_preconditioner);
    problem.x = x;
    problem.by_column = by_column;
    return status ? dwf_solve_refused(b, status, stats, 1)
                  : dwf_solve_problem(&problem, params, stats);
}

dwf_status dwf_solve_user(const dwf_user_operator *op, dwf_fermion *x, const dwf_fermion *b,
                          const dwf_solve_params *params, dwf_solve_stats *stats)
{
    return dwf_solve_applied(op, false, x, b, params, stats);
}

dwf_status dwf_solve_user_shifted(const dwf_user_operator *op, const dwf_shift *shifts, int count,
                                  const dwf_fermion *b, const dwf_solve_params *params,
                                  dwf_solve_stats *stats)
{
    adapter adapters[2];
    dwf_problem problem;
    const dwf_status status = pose(&problem, adapters, op, b, DWF_EQUATION_NORMAL, false);
    return status ? dwf_solve_refused(b, status, stats, dwf_shift_stats_count(count))
                  : dwf_solve_shifts(problem, shifts, count, params, stats);
}
