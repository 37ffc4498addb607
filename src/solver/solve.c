#include "solver/solve.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "solver/refine.h"

static dwf_status check_tolerance(double tolerance)
{
    DWF_REQUIRE(tolerance >= 0 && isfinite(tolerance), "the tolerance is %g, but must be positive",
                tolerance);
    return DWF_OK;
}

dwf_status dwf_solve_params_resolve(dwf_solve_params *params, const dwf_solve_params *given)
{
    *params = given ? *given : (dwf_solve_params){0};
    DWF_TRY(dwf_check_reserved(params->reserved, "dwf_solve_params"));
    DWF_TRY(check_tolerance(params->tolerance));
    DWF_REQUIRE(params->max_iterations >= 0, "the iteration limit is negative");
    DWF_REQUIRE((unsigned)params->precision <= DWF_SOLVE_SINGLE, "%d is no dwf_solve_precision",
                (int)params->precision);
    DWF_REQUIRE((unsigned)params->rule <= DWF_RULE_TIME_SLICES, "%d is no dwf_stopping_rule",
                (int)params->rule);
    DWF_REQUIRE((unsigned)params->method <= DWF_METHOD_GCR, "%d is no dwf_method",
                (int)params->method);
    DWF_REQUIRE(params->restart >= 0 && params->restart <= DWF_MAX_RESTART,
                "the restart length is %d, but must be from 1 to %d", params->restart,
                DWF_MAX_RESTART);
    params->restart = params->restart > 0 ? params->restart : 16;
    params->tolerance = params->tolerance > 0 ? params->tolerance : 1e-8;
    params->max_iterations = params->max_iterations > 0 ? params->max_iterations : INT64_MAX;
    return DWF_OK;
}

static dwf_status without_solution(dwf_status status, dwf_solve_stats *stats, int count)
{
    for (int i = 0; stats && i < count; i++)
        stats[i] = (dwf_solve_stats){.status = status, .residual = NAN};
    return status;
}

/* The other ranks meet this agreement as the first thing in `enter`. */
dwf_status dwf_solve_refused(const dwf_fermion *b, dwf_status status, dwf_solve_stats *stats,
                             int count)
{
    return without_solution(dwf_comm_agree(b ? b->lattice->comm : NULL, status), stats, count);
}

static dwf_status check_fields(const dwf_fermion *x, const dwf_fermion *b)
{
    DWF_TRY(dwf_fermion_check_pair(x, b, DWF_SAME_SHAPE));
    return dwf_fermion_check_apart(x, b);
}

/* Ranks that differed in the parameters or the shifts would leave the solve at different times. */
static dwf_status enter(const dwf_solver *solver, const dwf_problem *problem, dwf_status checked,
                        const dwf_shift *shifts, int count)
{
    dwf_comm *comm = problem->b->lattice->comm;
    DWF_TRY(dwf_comm_agree(comm, checked));
    enum { PARAMETERS = 10, NUMBERS = PARAMETERS + 2 * DWF_MAX_SHIFTS };
    const dwf_solve_params *params = &solver->params;
    double first[NUMBERS], mine[NUMBERS] = {params->tolerance,
                                            (double)params->max_iterations,
                                            params->use_guess,
                                            params->precision,
                                            params->rule,
                                            params->method,
                                            params->restart,
                                            params->normal_equations,
                                            params->no_preconditioner,
                                            count};
    for (int i = 0; i < count; i++) {
        mine[PARAMETERS + 2 * i] = shifts[i].shift;
        mine[PARAMETERS + 2 * i + 1] = shifts[i].tolerance;
    }
    DWF_TRY(dwf_comm_broadcast(comm, memcpy(first, mine, sizeof mine), sizeof first, 0));
    bool same = true;
    for (int i = 0; i < NUMBERS; i++)
        same = same && first[i] == mine[i];
    return dwf_comm_agree(
        comm, same ? DWF_OK
                   : DWF_FAIL(DWF_ERROR_ARGUMENT, "the solve's parameters differ from rank 0's"));
}

static dwf_status leave(dwf_solver *solver, const dwf_problem *problem, dwf_status status,
                        dwf_solve_stats *stats, int count, double start)
{
    dwf_solver_destroy(solver);
    problem->posed->release(problem->posed);
    problem->sloppy->release(problem->sloppy);
    problem->exact->release(problem->exact);
    if (status != DWF_OK && status < DWF_LIMIT_REACHED)
        return without_solution(status, stats, count);
    for (int i = 0; stats && i < count; i++)
        stats[i].seconds = omp_get_wtime() - start;
    return status;
}

dwf_status dwf_solve_problem(const dwf_problem *problem, const dwf_solve_params *params,
                             dwf_solve_stats *stats)
{
    const double start = omp_get_wtime();
    dwf_solve_stats unwanted[DWF_MAX_LS];
    dwf_solver solver = {0};
    dwf_status status = dwf_solve_params_resolve(&solver.params, params);
    if (status == DWF_OK)
        status = check_fields(problem->x, problem->b);
    if (status == DWF_OK)
        status = dwf_search_check(&solver.params, problem, false);
    status = enter(&solver, problem, status, NULL, 0);
    if (status == DWF_OK)
        status = dwf_solver_create(&solver, problem);
    const dwf_goal goal = {solver.params.tolerance, solver.params.max_iterations,
                           solver.params.use_guess};
    if (status == DWF_OK)
        status = dwf_solver_run(&solver, problem, goal, stats ? stats : unwanted);
    return leave(&solver, problem, status, stats, dwf_problem_columns(problem), start);
}

static dwf_status check_shifts(const dwf_shift *shifts, int count, const dwf_fermion *b,
                               const dwf_solve_params *params)
{
    DWF_REQUIRE(count >= 1 && count <= DWF_MAX_SHIFTS,
                "there are %d shifts, but there must be from 1 to %d", count, DWF_MAX_SHIFTS);
    DWF_REQUIRE(shifts, "the shifts are NULL");
    DWF_REQUIRE(!params->use_guess, "a multi-shift solve starts from zero, and takes no guess");
    DWF_REQUIRE(params->rule != DWF_RULE_TIME_SLICES,
                "a multi-shift solve has no rule by time slice");
    for (int i = 0; i < count; i++) {
        DWF_REQUIRE(shifts[i].shift >= 0 && isfinite(shifts[i].shift),
                    "shift %d is %g, but must be finite and not negative", i, shifts[i].shift);
        DWF_TRY(check_tolerance(shifts[i].tolerance));
        DWF_TRY(check_fields(shifts[i].x, b));
        for (int j = 0; j < i; j++)
            DWF_REQUIRE(dwf_fermion_check_apart(shifts[i].x, shifts[j].x) == DWF_OK,
                        "shifts %d and %d have the same field for their solutions", j, i);
    }
    return DWF_OK;
}

static double tolerance_of(const dwf_solver *solver, const dwf_shift *shift)
{
    return shift->tolerance > 0 ? shift->tolerance : solver->params.tolerance;
}

/* Returns the index of the smallest shift. The others become its riders, in their order. */
static dwf_status list_riders(dwf_solver *solver, const dwf_shift *shifts, int count, int *leader)
{
    for (int i = 1; i < count; i++)
        *leader = shifts[i].shift < shifts[*leader].shift ? i : *leader;
    solver->riders.list = dwf_allocate(count, sizeof(dwf_rider), "a list of shifts");
    DWF_TRY(dwf_allocated(solver->riders.list));
    for (int i = 0; i < count; i++)
        if (i != *leader)
            solver->riders.list[solver->riders.count++] =
                (dwf_rider){.extra_shift = shifts[i].shift - shifts[*leader].shift,
                            .tolerance = tolerance_of(solver, &shifts[i]),
                            .result = shifts[i].x};
    return DWF_OK;
}

/* The leader carries the others as far as it can. Each is then checked, and finished if need be. */
static dwf_status run_shifts(dwf_solver *solver, dwf_problem *problem, const dwf_shift *shifts,
                             int count, int leader, dwf_solve_stats *stats)
{
    for (int turn = 0; turn < count; turn++) {
        const int i = turn == 0 ? leader : turn - (turn <= leader);
        const int64_t ridden = turn == 0 ? 0 : solver->riders.list[turn - 1].iterations;
        const dwf_goal goal = {tolerance_of(solver, &shifts[i]),
                               solver->params.max_iterations - ridden, turn > 0};
        problem->x = shifts[i].x;
        problem->shift = shifts[i].shift;
        const dwf_status status = dwf_solver_run(solver, problem, goal, &stats[i]);
        if (status != DWF_OK && status < DWF_LIMIT_REACHED)
            return status;
        stats[i].iterations += ridden;
    }
    for (int i = 0; i < count; i++)
        if (stats[i].status != DWF_OK)
            return DWF_FAIL(stats[i].status,
                            "the solve for shift %d, %g, ended (%s) with a true residual of %.3g "
                            "for a tolerance of %.3g",
                            i, shifts[i].shift, dwf_status_name(stats[i].status), stats[i].residual,
                            tolerance_of(solver, &shifts[i]));
    return DWF_OK;
}

dwf_status dwf_solve_shifts(dwf_problem problem, const dwf_shift *shifts, int count,
                            const dwf_solve_params *params, dwf_solve_stats *stats)
{
    const double start = omp_get_wtime();
    dwf_solve_stats unwanted[DWF_MAX_SHIFTS];
    dwf_solver solver = {0};
    int leader = 0;
    dwf_status status = dwf_solve_params_resolve(&solver.params, params);
    if (status == DWF_OK)
        status = check_shifts(shifts, count, problem.b, &solver.params);
    if (status == DWF_OK)
        status = dwf_search_check(&solver.params, &problem, true);
    if (status == DWF_OK)
        status = list_riders(&solver, shifts, count, &leader);
    status = enter(&solver, &problem, status, shifts, count);
    if (status == DWF_OK)
        status = dwf_solver_create(&solver, &problem);
    if (status == DWF_OK)
        status = run_shifts(&solver, &problem, shifts, count, leader, stats ? stats : unwanted);
    status = leave(&solver, &problem, status, stats, dwf_shift_stats_count(count), start);
    dwf_free(solver.riders.list);
    return status;
}
