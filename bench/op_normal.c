/* The normal Schur operator, and iterations of CG and multi-shift CG on it. */
#include <math.h>

#include "blocks.h"
#include "links.h"
#include "op.h"
#include "subset.h"

/* The shifts' updates are applied in blocks, of which the window must hold several. */
enum { CG_ITERATIONS = 20, MULTISHIFT_ITERATIONS = 48 };

/* Small enough that no shift converges, and drops out, while it is being timed. */
static const double LARGEST_SHIFT = 1e-2, UNREACHABLE_TOLERANCE = 1e-100;

static void prepare_source(bench_run *run)
{
    load_links(run);
    create_operator(run);
    run->in = new_fixture_field(run, DWF_ODD, SOURCE_SEED);
}

static void prepare_normal(bench_run *run)
{
    prepare_source(run);
    run->out = new_field(run, run->config->precision, DWF_ODD);
}

static void call_schur(bench_run *run)
{
    require(dwf_operator_apply(run->dirac, dwf_operator_best_form(run->dirac), DWF_NORMAL, run->out,
                               run->in));
}

/* |(Q^+ Q + shift) x - y| / |y| */
static double product_distance(const bench_run *run, double shift, const dwf_fermion *x,
                               const dwf_fermion *y)
{
    dwf_fermion *product = new_normal_product(run, shift, x), *wide = new_double_copy(run, y);
    const double distance = relative_distance(product, wide);
    dwf_fermion_destroy(wide);
    dwf_fermion_destroy(product);
    return distance;
}

static bench_verdict check_schur(bench_run *run)
{
    return within_rounding(run->config->precision, product_distance(run, 0, run->in, run->out));
}

const bench_op op_schur = {.name = "schur",
                           .summary = "the normal Schur operator: four hops",
                           .prepare = prepare_normal,
                           .call = call_schur,
                           .check = check_schur,
                           .hops = 4};

/* The time from the monitor's first call to its last, which leaves out the solver's set-up and its
 * closing true residual. */
typedef struct iteration_window {
    bench_run *run;
    double start;
    bench_sample sample;
} iteration_window;

static bool watch_iteration(const dwf_progress *progress, void *user)
{
    iteration_window *window = user;
    if (progress->iteration == 0)
        window->start = start_sample(window->run);
    else
        window->sample = end_sample(window->run, window->start, (double)progress->iteration);
    window->run->estimated_residual = progress->history[progress->iteration];
    return false;
}

static dwf_solve_params window_params(iteration_window *window, int iterations)
{
    const bool is_single = window->run->config->precision == DWF_SINGLE;
    return (dwf_solve_params){.tolerance = UNREACHABLE_TOLERANCE,
                              .max_iterations = iterations,
                              .precision = is_single ? DWF_SOLVE_SINGLE : DWF_SOLVE_DOUBLE,
                              .monitor = watch_iteration,
                              .monitor_user = window};
}

static bench_sample close_window(const iteration_window *window, dwf_status status, int wanted)
{
    if (status != DWF_LIMIT_REACHED && status != DWF_STALLED)
        require(status);
    const int iterations = (int)window->sample.calls;
    if (iterations == 0)
        give_up(fail(EXIT_FAILED_SOLVE, "the solver ended before its first iteration"));
    if (iterations < wanted && window->run->calls == 0)
        notice("the solver reached the limit of its precision after %d of %d iterations, so the "
               "time is per iteration of those",
               iterations, wanted);
    window->run->calls++;
    json_object_set_new(window->run->extras, "iterations", json_integer(iterations));
    return window->sample;
}

static bench_sample sample_cg(bench_run *run)
{
    iteration_window window = {.run = run};
    const dwf_solve_params params = window_params(&window, CG_ITERATIONS);
    const dwf_status status = dwf_solve_normal(run->dirac, dwf_operator_best_form(run->dirac),
                                               run->out, run->in, &params, run->stats);
    return close_window(&window, status, CG_ITERATIONS);
}

/* The recomputed residual must be the reported one, and no worse than the recursion believed. */
static double residual_error(const bench_run *run, double shift, const dwf_fermion *x,
                             const dwf_solve_stats *stats)
{
    const double residual = product_distance(run, shift, x, run->in);
    return worse_of(fabs(residual - stats->residual), residual - run->estimated_residual);
}

static bench_verdict residual_verdict(const bench_run *run, double error)
{
    /* The recursion drifts from the true residual by some roundings in each iteration. */
    bench_verdict verdict = within_rounding(run->config->precision, error);
    verdict.bound *= 10;
    return verdict;
}

static bench_verdict check_cg(bench_run *run)
{
    return residual_verdict(run, residual_error(run, 0, run->out, run->stats));
}

const bench_op op_cg = {.name = "cg",
                        .summary = "an iteration of CG on it, from the first 20",
                        .prepare = prepare_normal,
                        .sample = sample_cg,
                        .check = check_cg,
                        .hops = 4};

static void prepare_multishift(bench_run *run)
{
    const int count = run->config->shifts;
    prepare_source(run);
    for (int i = 0; i < count; i++) {
        run->shifts[i].shift = LARGEST_SHIFT * (i + 1) / count;
        run->shifts[i].x = new_field(run, run->config->precision, DWF_ODD);
    }
    json_object_set_new(run->extras, "shifts", json_integer(count));
}

static bench_sample sample_multishift(bench_run *run)
{
    iteration_window window = {.run = run};
    const dwf_solve_params params = window_params(&window, MULTISHIFT_ITERATIONS);
    const dwf_status status =
        dwf_solve_shifted(run->dirac, dwf_operator_best_form(run->dirac), run->shifts,
                          run->config->shifts, run->in, &params, run->stats);
    return close_window(&window, status, MULTISHIFT_ITERATIONS);
}

static bench_verdict check_multishift(bench_run *run)
{
    double error = 0;
    for (int i = 0; i < run->config->shifts; i++)
        error = worse_of(
            error, residual_error(run, run->shifts[i].shift, run->shifts[i].x, run->stats + i));
    return residual_verdict(run, error);
}

const bench_op op_multishift = {.name = "multishift",
                                .summary = "an iteration of multi-shift CG, from the first 48",
                                .prepare = prepare_multishift,
                                .sample = sample_multishift,
                                .check = check_multishift,
                                .hops = 4};
