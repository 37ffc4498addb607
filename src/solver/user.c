/* Solves with the caller's own operator. */
#include "core/status.h"
#include "solver/solve.h"

typedef struct adapter {
    dwf_linear linear;
    const dwf_user_operator *user;
    dwf_fermion *out;
} adapter;

static void release(dwf_linear *linear)
{
    adapter *self = (adapter *)linear;
    dwf_fermion_destroy(self->out);
    self->out = NULL;
}

static dwf_status prepare(dwf_linear *linear, const dwf_fermion *like)
{
    adapter *self = (adapter *)linear;
    if (self->out && self->out->precision == like->precision)
        return DWF_OK;
    release(linear);
    return dwf_fermion_create(&self->out, like->lattice, like->format.ls, like->precision,
                              like->parity);
}

static dwf_status apply(dwf_linear *linear, bool is_adjoint, const dwf_fermion *in,
                        bool was_anticipated, dwf_sweep *last, dwf_terms *result)
{
    (void)was_anticipated;
    const adapter *self = (adapter *)linear;
    const dwf_status status =
        self->user->apply(is_adjoint ? DWF_ADJOINT : DWF_PLAIN, self->out, in, self->user->user);
    /* Such a status, from a solve inside the operator, must not pass for this solve's outcome. */
    if (status >= DWF_LIMIT_REACHED)
        return DWF_FAIL(DWF_ERROR_ARGUMENT, "the caller's operator failed: %s",
                        dwf_status_name(status));
    DWF_TRY(status);
    dwf_sweep_begin(last, in);
    *result = *DWF_TERMS({1, self->out});
    return DWF_OK;
}

static dwf_status pose(dwf_problem *problem, adapter adapters[2], const dwf_user_operator *op,
                       const dwf_fermion *b, dwf_equation unless_positive)
{
    DWF_REQUIRE(op && op->apply, "the operator, or its apply function, is NULL");
    DWF_REQUIRE(b, "a field is NULL");
    DWF_TRY(dwf_check_reserved(op->reserved, "dwf_user_operator"));
    adapters[0] = adapters[1] = (adapter){
        {prepare, release, NULL, apply, op->has_single ? DWF_SINGLE : DWF_DOUBLE}, op, NULL};
    *problem = (dwf_problem){.b = b,
                             .equation = op->positive ? DWF_EQUATION_POSITIVE : unless_positive,
                             .parity = b->parity,
                             .posed = &adapters[0].linear,
                             .exact = &adapters[0].linear,
                             .sloppy = &adapters[1].linear,
                             .measure = dwf_problem_measure_posed};
    return DWF_OK;
}

dwf_status dwf_solve_user(const dwf_user_operator *op, dwf_fermion *x, const dwf_fermion *b,
                          const dwf_solve_params *params, dwf_solve_stats *stats)
{
    adapter adapters[2];
    dwf_problem problem;
    const dwf_status status = pose(&problem, adapters, op, b, DWF_EQUATION_GENERAL);
    problem.x = x;
    return status ? dwf_solve_refused(b, status, stats, 1)
                  : dwf_solve_problem(&problem, params, stats);
}

dwf_status dwf_solve_user_shifted(const dwf_user_operator *op, const dwf_shift *shifts, int count,
                                  const dwf_fermion *b, const dwf_solve_params *params,
                                  dwf_solve_stats *stats)
{
    adapter adapters[2];
    dwf_problem problem;
    const dwf_status status = pose(&problem, adapters, op, b, DWF_EQUATION_NORMAL);
    return status ? dwf_solve_refused(b, status, stats, count)
                  : dwf_solve_shifts(problem, shifts, count, params, stats);
}
