/* The options that choose a solver. */
#ifndef TOOL_SOLVER_OPTIONS_H
#define TOOL_SOLVER_OPTIONS_H

#include "common/program.h"

/* By dwf_method, ending with NULL. */
extern const char *const solver_names[];

/* All zeros is the default. */
typedef struct solver_options {
    int method, restart;
    bool no_preconditioner;
} solver_options;

option_spec solver_option(solver_options *options);
option_spec restart_option(solver_options *options);
option_spec no_preconditioner_option(solver_options *options);

/* `params` with that solver, for an operator that is not Hermitian. */
dwf_solve_params with_solver(dwf_solve_params params, const solver_options *options);

#endif
