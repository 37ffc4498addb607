#include "solver_options.h"

const char *const solver_names[] = {"auto", "cg", "cgne", "cgnr", "bicgstab", "cr", "gcr", NULL};

option_spec solver_option(solver_options *options)
{
    return (option_spec){"solver", OPTION_CHOICE, &options->method, .choices = solver_names,
                         .help = "cg and cr take the normal equations (default: auto)"};
}

option_spec restart_option(solver_options *options)
{
    return (option_spec){"restart",
                         OPTION_INT,
                         &options->restart,
                         "N",
                         "the directions that gcr keeps (default: 16)",
                         .min = 1,
                         .max = DWF_MAX_RESTART};
}

option_spec no_preconditioner_option(solver_options *options)
{
    return (option_spec){"no-preconditioner", OPTION_FLAG, &options->no_preconditioner,
                         .help = "iterate on all sites, and not on the Schur system"};
}

dwf_solve_params with_solver(dwf_solve_params params, const solver_options *options)
{
    params.method = options->method;
    params.restart = options->restart;
    params.no_preconditioner = options->no_preconditioner;
    params.normal_equations = params.method == DWF_METHOD_CG || params.method == DWF_METHOD_CR;
    return params;
}
