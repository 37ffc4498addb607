#include "solver/refine.h"

#include <math.h>

#include "core/memory.h"
#include "core/status.h"
#include "solver/best.h"

/* Smoothing costs a field, and only the iterates within this factor of the last one count. */
static const double smoothing_range = 30;
enum { SMOOTHED_ITERATIONS_BEFORE_LIMIT = 64, LEAST_PATIENCE = 2000 };

/* A method that can fail is given less time, and its residual may rise only so far. */
enum { LEAST_PATIENCE_WITH_FAILURE = 100 };
static const double most_rise = 1e5;

/* Rounding caps a rise, in 16 bits at some thousands. On real links it stays below 10. */
static const double fall_in_16_bits = 0.1, rise_in_16_bits = 100, rise_in_single = 1e5;

/* A normal system's rounding errors grow with the square of A's condition number, which the length
 * of a cycle measures. Beyond this one, 16 bits would take several times the iterations. */
enum { LONGEST_NORMAL_CYCLE_IN_16_BITS = 50 };

/* One system's way to its goal. Residuals are relative to |b|. */
typedef struct course {
    dwf_solver *solver;
    const dwf_problem *problem;
    dwf_goal goal;
    bool rounds; /* x to single precision */

    dwf_reading last;
    dwf_best best;
    int64_t iterations, last_progress;
    double lowest_estimate, lowest_since_restart;

    double unit;          /* of the search's residual */
    double driving;       /* the true residual that the search was given */
    double margin;        /* on the tolerance, for the gap between the two */
    bool restarts;        /* the next cycle */
    bool saw_gap;         /* so check again soon */
    bool only_bad_slices; /* rounding errors on the good ones would drown them */
} course;

static dwf_fermion iterated_shape(const dwf_problem *problem, dwf_precision precision)
{
    return dwf_fermion_shape(problem->b->lattice, problem->b->format.ls, precision,
                             problem->parity);
}

static dwf_status iterate_in(dwf_solver *solver, const dwf_problem *problem,
                             dwf_precision precision)
{
    dwf_search_destroy(&solver->search);
    problem->sloppy->release(problem->sloppy);
    const dwf_fermion like = iterated_shape(problem, precision);
    return dwf_search_create(&solver->search,
                             precision == DWF_DOUBLE ? problem->exact : problem->sloppy, problem,
                             &solver->params, solver->riders.count > 0, &like);
}

dwf_precision dwf_solver_first_precision(const dwf_solve_params *params, const dwf_lattice *lattice,
                                         bool needs_single)
{
    if (params->precision == DWF_SOLVE_DOUBLE)
        return DWF_DOUBLE;
    return params->precision == DWF_SOLVE_SINGLE || needs_single ? DWF_SINGLE
                                                                 : dwf_least_precision(lattice);
}

dwf_status dwf_solver_create(dwf_solver *solver, const dwf_problem *problem)
{
    const dwf_fermion wide = iterated_shape(problem, DWF_DOUBLE);
    const dwf_solve_params *params = &solver->params;
    if (params->monitor)
        solver->history =
            dwf_allocate(DWF_MOST_ITERATIONS + 1, sizeof(double), "a solve's history");
    DWF_TRY(dwf_comm_agree(wide.lattice->comm,
                           params->monitor ? dwf_allocated(solver->history) : DWF_OK));
    DWF_TRY(problem->posed->prepare(problem->posed, &wide));
    DWF_TRY(dwf_fermion_create_like(&solver->iterate, &wide));
    DWF_TRY(dwf_meter_create(&solver->meter, &wide, dwf_problem_columns(problem),
                             params->rule == DWF_RULE_TIME_SLICES));
    const dwf_precision first = dwf_solver_first_precision(
        params, wide.lattice, solver->riders.count > 0 || dwf_search_method(params, problem));
    const bool rides_in_double =
        params->precision == DWF_SOLVE_MIXED && dwf_riders_prefer_double(&solver->riders);
    const dwf_precision least = rides_in_double ? DWF_DOUBLE : problem->sloppy->least_precision;
    DWF_TRY(iterate_in(solver, problem, first < least ? first : least));
    return dwf_riders_create(&solver->riders, &solver->search.cg);
}

void dwf_solver_destroy(dwf_solver *solver)
{
    dwf_riders_destroy(&solver->riders);
    dwf_search_destroy(&solver->search);
    dwf_meter_destroy(&solver->meter);
    dwf_fermion_destroy(solver->iterate);
    dwf_free(solver->history);
}

int64_t dwf_solver_bytes(dwf_equation equation, const dwf_solve_params *params, bool has_riders,
                         const dwf_fermion *like)
{
    const dwf_fermion wide =
        dwf_fermion_shape(like->lattice, like->format.ls, DWF_DOUBLE, like->parity);
    return dwf_fermion_describe(&wide).bytes + dwf_meter_bytes(&wide) +
           dwf_search_bytes(equation, params, has_riders, like);
}

static void tell_monitor(dwf_solver *solver, double estimate)
{
    if (!solver->params.monitor)
        return;
    solver->history[solver->iterations] = estimate;
    const dwf_progress progress = {.iteration = solver->iterations, .history = solver->history};
    solver->wants_stop |= solver->params.monitor(&progress, solver->params.monitor_user);
}

/* Takes the true residual of the iterate, and copies it to x if it is the best so far. */
static dwf_status measure(course *self)
{
    const dwf_problem *problem = self->problem;
    dwf_solver *solver = self->solver;
    DWF_TRY(problem->measure(problem, solver->iterate, self->rounds, &solver->meter));
    DWF_TRY(dwf_meter_read(&solver->meter, &self->last));
    return dwf_best_update(&self->best, solver->iterate);
}

static dwf_status start_from_x(course *self)
{
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, self->solver->iterate);
    dwf_sweep_copy(&sweep, self->solver->iterate,
                   dwf_rounded_in_sweep(&sweep, self->problem->x, self->rounds));
    dwf_meter_clear_idle_columns(&self->solver->meter, &sweep, self->solver->iterate);
    DWF_TRY(dwf_sweep_run(&sweep));
    dwf_best_reset(&self->best, NAN);
    return measure(self);
}

/* Moves the iterate by the search's correction and `lags` times the smoothed iterate's lag. */
static dwf_status correct(course *self, double lags)
{
    const dwf_problem *problem = self->problem;
    dwf_solver *solver = self->solver;
    dwf_terms terms;
    DWF_TRY(dwf_search_take_correction(&solver->search, lags, &terms));
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, solver->iterate);
    for (int k = 0; k < terms.count; k++) {
        const dwf_fermion *wide = dwf_sweep_in_precision(&sweep, terms.term[k].field, DWF_DOUBLE);
        wide = dwf_linear_rotated(solver->search.op, &sweep, wide, true);
        terms.term[k].field = problem->lift ? problem->lift(problem, &sweep, wide) : wide;
    }
    dwf_meter_add_relative(&solver->meter, &sweep, solver->iterate, self->unit, terms);
    if (self->rounds)
        dwf_sweep_copy(&sweep, solver->iterate,
                       dwf_rounded_in_sweep(&sweep, solver->iterate, true));
    DWF_TRY(dwf_sweep_run(&sweep));
    return measure(self);
}

/* Hands the search the last true residual, scaled to about 1 so that single precision has room. */
static dwf_status load_residual(course *self)
{
    dwf_solver *solver = self->solver;
    self->driving = self->only_bad_slices
                        ? dwf_meter_drop_good_slices(&solver->meter, self->goal.tolerance / 2)
                        : self->last.residual;
    if (self->restarts)
        self->lowest_since_restart = self->driving;
    const double old_unit = self->unit, norm = self->driving * solver->meter.source_norm;
    const double factor = norm > 0 ? ldexp(1, -ilogb(norm)) : 1;
    self->unit = 1 / (factor * solver->meter.source_norm);
    return dwf_search_set_residual(&solver->search, solver->meter.residual, factor,
                                   self->restarts ? 0 : old_unit / self->unit,
                                   self->problem->shift);
}

/* Where the search's residual should meet the goal. */
static double target_of(const course *self)
{
    if (self->last.residual > self->goal.tolerance || self->last.slice <= self->goal.tolerance)
        return self->margin * self->goal.tolerance;
    return self->driving * fmax(1e-3, 0.5 * self->goal.tolerance / self->last.slice);
}

/* How far that residual may fall from its peak before the true one takes its place. */
static double trusted_fall(const course *self)
{
    const dwf_solver *solver = self->solver;
    if (self->saw_gap && !self->only_bad_slices)
        return 0.1;
    if (solver->search.precision == DWF_DOUBLE)
        return 1e-12;
    if (solver->search.precision == DWF_FIXED)
        return fall_in_16_bits;
    return solver->params.precision == DWF_SOLVE_SINGLE ? 1e-5 : 1e-2;
}

/* The true residual can hardly fall below this. */
static double rounding_floor(const course *self)
{
    return self->only_bad_slices ? 0 : self->rounds ? 3e-8 : 1e-16;
}

static bool is_above_rounding(const course *self, double residual)
{
    return residual > 1e3 * rounding_floor(self);
}

static double estimate(const course *self, bool smoothed)
{
    return dwf_search_residual(&self->solver->search, smoothed) * self->unit;
}

static bool can_fail(const course *self)
{
    const dwf_krylov_method *method = self->solver->search.krylov.method;
    return method && method->can_fail;
}

static bool can_widen(const dwf_solver *solver)
{
    return solver->params.precision == DWF_SOLVE_MIXED && solver->search.precision != DWF_DOUBLE;
}

/* The rounding errors of a residual that has risen far drown what was gained before. */
static bool has_risen_too_far(course *self)
{
    const double now = estimate(self, false);
    self->lowest_since_restart = fmin(self->lowest_since_restart, now);
    if (can_fail(self))
        return now > most_rise * self->driving;
    const bool is_fixed = self->solver->search.precision == DWF_FIXED;
    return can_widen(self->solver) &&
           now > (is_fixed ? rise_in_16_bits : rise_in_single) * self->lowest_since_restart;
}

static bool makes_progress(course *self, double now)
{
    if (now < 0.9 * self->lowest_estimate) {
        self->lowest_estimate = now;
        self->last_progress = self->iterations;
    }
    if (!can_fail(self))
        return self->iterations <= 3 * self->last_progress + LEAST_PATIENCE;
    return self->iterations <= 2 * self->last_progress + LEAST_PATIENCE_WITH_FAILURE;
}

static dwf_status step(course *self, double target)
{
    dwf_solver *solver = self->solver;
    if (self->iterations >= self->goal.iterations || solver->iterations >= DWF_MOST_ITERATIONS)
        return DWF_LIMIT_REACHED;
    /* Of a general system, only the smoothed iterates have falling residuals. */
    const bool smooths =
        estimate(self, false) < smoothing_range * target ||
        (self->problem->equation == DWF_EQUATION_GENERAL &&
         self->goal.iterations - self->iterations <= SMOOTHED_ITERATIONS_BEFORE_LIMIT);
    DWF_TRY(dwf_search_step(&solver->search, &solver->riders,
                            (dwf_step_request){self->unit, target, smooths, solver->wants_stop}));
    self->iterations++;
    solver->iterations++;
    tell_monitor(solver, estimate(self, true));
    return makes_progress(self, estimate(self, true)) && !has_risen_too_far(self) ? DWF_OK
                                                                                  : DWF_STALLED;
}

/* Iterates until it is time for a true residual. `at_target` says that the goal should be met. */
static dwf_status run_cycle(course *self, bool *at_target)
{
    const dwf_solver *solver = self->solver;
    const double target = target_of(self), fall = trusted_fall(self);
    const double lowest = fmin(rounding_floor(self), 0.1 * self->driving);
    const bool is_on_trial =
        solver->search.precision == DWF_FIXED && self->problem->equation != DWF_EQUATION_GENERAL;
    const int64_t first = self->iterations;
    for (double peak = self->driving;;) {
        if (is_on_trial && self->iterations - first >= LONGEST_NORMAL_CYCLE_IN_16_BITS)
            return DWF_STALLED;
        DWF_TRY(step(self, target));
        const double now = estimate(self, false);
        peak = fmax(peak, now);
        *at_target = solver->riders.active == 0 && estimate(self, true) <= target;
        if (*at_target || now <= fmax(fall * peak, lowest))
            return DWF_OK;
    }
}

static dwf_status finish_riders(dwf_solver *solver)
{
    return dwf_riders_finish(&solver->riders, &solver->search.cg,
                             solver->meter.source_norm / solver->meter.scale);
}

/* After a cycle that broke down, or whose true residual stayed above the search's: starts afresh,
 * in more precision if that may help. Returns `failure` once a fresh start has brought nothing. */
static dwf_status recover(course *self, dwf_status failure, double driving_now)
{
    dwf_solver *solver = self->solver;
    const bool was_in_vain = self->restarts && !(driving_now < 0.5 * self->driving);
    const bool may_widen = can_widen(solver) && is_above_rounding(self, driving_now);
    DWF_TRY(finish_riders(solver));
    self->restarts = self->saw_gap = true;
    if (solver->meter.by_slice && !self->only_bad_slices &&
        self->last.residual <= self->goal.tolerance / 2) {
        self->only_bad_slices = true;
        return DWF_OK;
    }
    if (may_widen && solver->search.precision == DWF_FIXED)
        return iterate_in(solver, self->problem, DWF_SINGLE);
    if (!was_in_vain)
        return DWF_OK;
    self->last_progress = self->iterations;
    return may_widen ? iterate_in(solver, self->problem, DWF_DOUBLE) : failure;
}

static bool is_outcome(dwf_status status)
{
    return status == DWF_OK || status >= DWF_LIMIT_REACHED;
}

/* One cycle, and what follows from its true residual. DWF_OK means that the solve goes on. */
static dwf_status advance(course *self)
{
    dwf_solver *solver = self->solver;
    const bool global_was_met = self->last.residual <= self->goal.tolerance;
    bool at_target = false;
    const dwf_status ended = run_cycle(self, &at_target);
    if (!is_outcome(ended))
        return ended;
    solver->is_stopped = ended == DWF_STOPPED;
    const bool smoothed =
        (at_target || ended != DWF_OK) && dwf_search_has_smoothed(&solver->search);
    const double expected = estimate(self, smoothed);
    DWF_TRY(correct(self, smoothed ? -1 : 0));
    if (ended == DWF_LIMIT_REACHED || ended == DWF_STOPPED || !isfinite(self->last.residual))
        return isfinite(self->last.residual) ? ended : DWF_NOT_FINITE;
    if (dwf_best_meets(&self->best, self->last) && solver->riders.active == 0)
        return DWF_OK;

    if (at_target && !global_was_met && self->last.residual > self->goal.tolerance)
        self->margin *= 0.7;
    if (self->only_bad_slices)
        return recover(self, DWF_STALLED,
                       dwf_meter_drop_good_slices(&solver->meter, self->goal.tolerance / 2));
    if (ended != DWF_OK && !self->best.is_last)
        DWF_TRY(start_from_x(self));
    if (ended != DWF_OK || self->last.residual > 2 * expected)
        return recover(self, ended != DWF_OK ? ended : DWF_STALLED, self->last.residual);
    self->restarts = self->saw_gap = false;
    return smoothed ? correct(self, 1) : DWF_OK;
}

static dwf_status converge(course *self)
{
    dwf_solver *solver = self->solver;
    if (!self->goal.use_guess)
        DWF_TRY(dwf_fermion_zero(self->problem->x));
    DWF_TRY(start_from_x(self));
    if (!isfinite(self->last.residual))
        return DWF_NOT_FINITE;
    self->lowest_estimate = self->last.residual;
    while (!dwf_best_meets(&self->best, self->best.worst) || solver->riders.active > 0) {
        if (solver->is_stopped)
            return DWF_STOPPED;
        DWF_TRY(load_residual(self));
        if (!solver->has_begun)
            tell_monitor(solver, self->last.residual);
        solver->has_begun = true;
        DWF_TRY(advance(self));
    }
    return DWF_OK;
}

static dwf_status report(const course *self, dwf_status ended, dwf_solve_stats *stats)
{
    const dwf_status status = dwf_best_report(&self->best, ended, self->iterations, stats);
    if (status == DWF_STALLED && can_fail(self) &&
        is_above_rounding(self, self->best.worst.residual))
        dwf_set_message("%s: %s fails on this operator, so choose another method",
                        dwf_error_message(), self->solver->search.krylov.method->name);
    return status;
}

dwf_status dwf_solver_run(dwf_solver *solver, const dwf_problem *problem, dwf_goal goal,
                          dwf_solve_stats *stats)
{
    course self = {.solver = solver,
                   .problem = problem,
                   .goal = goal,
                   .rounds = problem->x->precision == DWF_SINGLE ||
                             solver->params.precision == DWF_SOLVE_SINGLE,
                   .best = {.meter = &solver->meter,
                            .tolerance = goal.tolerance,
                            .x = dwf_fermion_part(problem->x, problem->parity)},
                   .margin = 0.99,
                   .restarts = true};
    DWF_TRY(dwf_meter_set_source(&solver->meter, problem->b));
    const double source_norm = solver->meter.source_norm;
    dwf_best_reset(&self.best, source_norm == 0 ? 0 : NAN);
    dwf_status status = DWF_NOT_FINITE;
    if (source_norm > 0 && isfinite(source_norm)) {
        status = converge(&self);
    } else if (source_norm == 0 || !goal.use_guess) {
        DWF_TRY(dwf_fermion_zero(problem->x));
    }
    if (!is_outcome(status))
        return status;
    DWF_TRY(finish_riders(solver));
    /* Measuring sets x on the sites that are not iterated on, so the best must be measured last. */
    if (source_norm > 0 && isfinite(self.best.worst.residual) && !self.best.is_last &&
        problem->x->parity != problem->parity)
        DWF_TRY(start_from_x(&self));
    return report(&self, status, stats);
}
