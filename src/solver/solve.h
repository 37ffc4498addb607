/* The public calls' common part, for any operator: defaults, checks, and the order of shifts. */
#ifndef DWF_SOLVER_SOLVE_H
#define DWF_SOLVER_SOLVE_H

#include "dwf/solver.h"
#include "solver/problem.h"

/* Fills in the defaults of `given`, which may be NULL, and checks it. */
dwf_status dwf_solve_params_resolve(dwf_solve_params *params, const dwf_solve_params *given);

/* Ends a call that this rank refuses before it solves, on all ranks of the lattice of `b`, which
 * may be NULL. So may the `count` stats, which it sets. */
dwf_status dwf_solve_refused(const dwf_fermion *b, dwf_status status, dwf_solve_stats *stats,
                             int count);

/* The stats that a call with `count` shifts may set: none if there cannot be so many. */
static inline int dwf_shift_stats_count(int count)
{
    return count <= DWF_MAX_SHIFTS ? count : 0;
}

/* These check the problem's fields against each other, solve, and release its operators. */
dwf_status dwf_solve_problem(const dwf_problem *problem, const dwf_solve_params *params,
                             dwf_solve_stats *stats);
dwf_status dwf_solve_shifts(dwf_problem problem, const dwf_shift *shifts, int count,
                            const dwf_solve_params *params, dwf_solve_stats *stats);

#endif
