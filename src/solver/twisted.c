/* Solves with the twisted-mass operator. T x = b is iterated on as (A - K) x = b' on the odd sites,
 * whose residual is the posed one's. */
#include "dirac/twisted.h"

#include "core/status.h"
#include "solver/solve.h"
#include "solver/user.h"

/* Opens a sweep on the sites of `like`, and returns b - 2 kappa H in there. */
static const dwf_fermion *source_less_hop(const dwf_problem *problem, const dwf_twisted *op,
                                          dwf_sweep *sweep, const dwf_fermion *like,
                                          const dwf_fermion *in)
{
    dwf_fermion *rest = dwf_hop_open_sweep(op->hop, sweep, false, like, in);
    const dwf_fermion *b = dwf_sweep_in_precision(sweep, problem->b, DWF_DOUBLE);
    dwf_sweep_combine(sweep, rest, DWF_TERMS({1, b}, {-2 * op->action.kappa, rest}));
    return rest;
}

static dwf_status measure_sites(const dwf_twisted *op, dwf_sweep *sweep, const dwf_fermion *rest,
                                const dwf_fermion *x, dwf_meter *meter)
{
    dwf_fermion *r = dwf_sweep_temporary(sweep, x);
    dwf_twist_in_sweep(sweep, r, -dwf_twisted_diagonal(op, false), x, rest);
    dwf_meter_residual(meter, sweep, *DWF_TERMS({1, r}), sweep->parity == DWF_ODD);
    dwf_meter_solution(meter, sweep, x);
    return dwf_sweep_run(sweep);
}

/* Sets the even x from the odd, and takes T's residual on both. */
static dwf_status measure_t(const dwf_problem *problem, const dwf_fermion *odd_x, bool rounds,
                            dwf_meter *meter)
{
    const dwf_twisted_schur *schur = (const dwf_twisted_schur *)problem->posed;
    const dwf_twisted *op = schur->op;
    dwf_fermion *even_x = schur->between_hops;
    dwf_fermion_relabel(even_x, DWF_EVEN);
    dwf_sweep sweep;
    const dwf_fermion *rest = source_less_hop(problem, op, &sweep, even_x, odd_x);
    dwf_twist_in_sweep(&sweep, even_x, 1 / dwf_twisted_diagonal(op, false), rest, NULL);
    dwf_sweep_copy(&sweep, even_x, dwf_rounded_in_sweep(&sweep, even_x, rounds));
    dwf_sweep_copy(&sweep, problem->x, even_x);
    DWF_TRY(measure_sites(op, &sweep, rest, even_x, meter));

    rest = source_less_hop(problem, op, &sweep, odd_x, even_x);
    return measure_sites(op, &sweep, rest, odd_x, meter);
}

static dwf_status apply_t(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *op)
{
    return dwf_twisted_apply(op, DWF_M, mode, out, in);
}

dwf_status dwf_twisted_solve(dwf_twisted *op, dwf_fermion *x, const dwf_fermion *b,
                             const dwf_solve_params *params, dwf_solve_stats *stats)
{
    const dwf_status status = dwf_twisted_check_field(op, b);
    if (status != DWF_OK)
        return dwf_solve_refused(b, status, stats, b ? b->format.ls : 0);
    const bool is_t = b->parity == DWF_WHOLE;
    if (is_t && params && params->no_preconditioner)
        return dwf_solve_applied(
            &(dwf_user_operator){.apply = apply_t, .user = op, .has_single = true}, true, x, b,
            params, stats);
    dwf_twisted_schur forms[2] = {dwf_twisted_schur_for(op), dwf_twisted_schur_for(op)};
    const dwf_problem problem = {.x = x,
                                 .b = b,
                                 .equation = DWF_EQUATION_GENERAL,
                                 .parity = is_t ? DWF_ODD : b->parity,
                                 .by_column = true,
                                 .posed = &forms[0].linear,
                                 .sloppy = &forms[1].linear,
                                 .exact = &forms[0].linear,
                                 .measure = is_t ? measure_t : dwf_problem_measure_posed};
    return dwf_solve_problem(&problem, params, stats);
}
