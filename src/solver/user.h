/* Solves with an operator that is known only by calls that apply it. */
#ifndef DWF_SOLVER_USER_H
#define DWF_SOLVER_USER_H

#include "dwf/solver.h"

/* dwf_solve_user. If `by_column`, each slice is a system of its own, with an entry in `stats`. */
dwf_status dwf_solve_applied(const dwf_user_operator *op, bool by_column, dwf_fermion *x,
                             const dwf_fermion *b, const dwf_solve_params *params,
                             dwf_solve_stats *stats);

#endif
