/* What stands between a search and the caller: it keeps the solution in double precision, replaces
 * the search's residual by the true one now and then, and decides from true residuals alone when to
 * stop. Of several columns it follows the worst. */
#ifndef DWF_SOLVER_REFINE_H
#define DWF_SOLVER_REFINE_H

#include "dwf/solver.h"
#include "solver/problem.h"
#include "solver/search.h"

/* No solve goes on for longer, whatever its limit. */
#define DWF_MOST_ITERATIONS (INT64_C(1) << 22)

/* What lasts for one public call, which may solve for several shifts in turn. */
typedef struct dwf_solver {
    dwf_solve_params params; /* with the defaults filled in */
    dwf_fermion *iterate;
    dwf_meter meter;
    dwf_search search;
    dwf_riders riders;

    int64_t iterations;
    double *history; /* only for a monitor */
    bool has_begun, wants_stop, is_stopped;
} dwf_solver;

/* `params` and the riders' list are set. Collective. A failed one can be destroyed. */
dwf_status dwf_solver_create(dwf_solver *solver, const dwf_problem *problem);
void dwf_solver_destroy(dwf_solver *solver);

/* What it starts to iterate in, if the operator can. A mixed solve moves up when it has to.
 * Riders, whose residuals are never replaced, and all methods but the fused CG set `needs_single`.
 */
dwf_precision dwf_solver_first_precision(const dwf_solve_params *params, const dwf_lattice *lattice,
                                         bool needs_single);

/* What a solver takes while it iterates on fields like this one, but for the operators' own. */
int64_t dwf_solver_bytes(dwf_equation equation, const dwf_solve_params *params, bool has_riders,
                         const dwf_fermion *like);

typedef struct dwf_goal {
    double tolerance;
    int64_t iterations; /* the most that it may take */
    bool use_guess;
} dwf_goal;

/* Leaves the best x in the problem's, and sets each column's stats but for their time. Any riders'
 * results are then guesses that nothing has checked. */
dwf_status dwf_solver_run(dwf_solver *solver, const dwf_problem *problem, dwf_goal goal,
                          dwf_solve_stats *stats);

#endif
