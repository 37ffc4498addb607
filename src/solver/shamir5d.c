/* Solves with Shamir's operator on the odd sites of the five-dimensional checkerboard. */
#include "dirac/shamir5d.h"

#include "solver/solve.h"

/* `forms` has room for one operator in double precision and one in less. */
static dwf_problem pose(dwf_shamir5d forms[2], const dwf_operator *op, dwf_fermion *x,
                        const dwf_fermion *b)
{
    forms[0] = forms[1] = dwf_shamir5d_for(op, DWF_ODD);
    forms[1].linear.may_rotate = true;
    return (dwf_problem){.x = x,
                         .b = b,
                         .equation = DWF_EQUATION_NORMAL,
                         .parity = DWF_WHOLE,
                         .posed = &forms[0].linear,
                         .sloppy = &forms[1].linear,
                         .exact = &forms[0].linear,
                         .measure = dwf_problem_measure_posed};
}

dwf_status dwf_shamir5d_solve_normal(dwf_operator *op, dwf_fermion *x, const dwf_fermion *b,
                                     const dwf_solve_params *params, dwf_solve_stats *stats)
{
    dwf_shamir5d forms[2];
    const dwf_problem problem = pose(forms, op, x, b);
    const dwf_status status = dwf_shamir5d_check(op, b);
    return status ? dwf_solve_refused(b, status, stats, 1)
                  : dwf_solve_problem(&problem, params, stats);
}

dwf_status dwf_shamir5d_solve_shifted(dwf_operator *op, const dwf_shift *shifts, int count,
                                      const dwf_fermion *b, const dwf_solve_params *params,
                                      dwf_solve_stats *stats)
{
    dwf_shamir5d forms[2];
    const dwf_status status = dwf_shamir5d_check(op, b);
    return status ? dwf_solve_refused(b, status, stats, dwf_shift_stats_count(count))
                  : dwf_solve_shifts(pose(forms, op, NULL, b), shifts, count, params, stats);
}
