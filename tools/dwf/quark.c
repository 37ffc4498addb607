#include "quark.h"

#include <math.h>
#include <stdlib.h>

typedef struct workspace {
    const quark_job *job;
    const dwf_gauge *gauge;
    quark_result *result;
    dwf_operator *op;
    dwf_fermion *source, *solution, *solution_5d;
    double *slices;
    int column;
    history history;
} workspace;

dwf_status forgive_stall(dwf_status status, const dwf_solve_stats *stats, double tolerated_residual)
{
    bool close_enough = status == DWF_STALLED && stats->residual <= tolerated_residual &&
                        stats->slice_residual <= tolerated_residual;
    return close_enough ? DWF_OK : status;
}

/* A full history drops every other entry, so its size does not grow with the solve. */
void extend_history(history *kept, const dwf_progress *now)
{
    while (kept->count * kept->stride <= now->iteration) {
        if (kept->count == MAX_HISTORY) {
            kept->count /= 2;
            kept->stride *= 2;
            for (int i = 0; i < kept->count; i++)
                kept->residuals[i] = kept->residuals[2 * i];
        }
        kept->residuals[kept->count] = now->history[kept->count * kept->stride];
        kept->count++;
    }
}

static void show_column(const workspace *work, double part, bool is_finished, int64_t iteration,
                        double residual)
{
    const quark_job *job = work->job;
    if (job->meter)
        progress_show(job->meter, (work->column + part) / QUARK_COLUMNS, is_finished,
                      "column %d/%d, iteration %lld, residual %.1e, %s", work->column + 1,
                      QUARK_COLUMNS, (long long)iteration, residual, job->label);
}

static bool watch_solve(const dwf_progress *now, void *user)
{
    workspace *work = user;
    double residual = now->history[now->iteration];
    extend_history(&work->history, now);
    /* The columns take about equally long. In the first, the digits gained must serve. */
    double part = work->column ? (double)now->iteration / (double)work->result->stats[0].iterations
                               : log(residual) / log(work->job->solve.tolerance);
    show_column(work, fmin(fmax(part, 0), 0.99), false, now->iteration, residual);
    return false;
}

static dwf_status make_source(const workspace *work)
{
    const quark_source *source = &work->job->source;
    int spin = work->column / 3, colour = work->column % 3;
    dwf_status status =
        source->is_wall
            ? dwf_source_z2_wall(work->source, source->site[3], spin, colour, source->seed)
            : dwf_source_point(work->source, source->site, spin, colour);
    if (status == DWF_OK && source->smear_width > 0)
        status = dwf_smear_gaussian(work->source, work->gauge, work->job->action->boundary,
                                    source->smear_width, source->smear_steps);
    return status;
}

static dwf_status add_to_correlator(const workspace *work, const dwf_fermion *field,
                                    double *correlator)
{
    const quark_source *source = &work->job->source;
    int times = work->result->times;
    int64_t sites = dwf_lattice_describe(dwf_gauge_lattice(work->gauge)).sites;
    int64_t source_sites = source->is_wall ? sites / times : 1;
    dwf_status status = dwf_fermion_norm2_by_time(field, work->slices);
    for (int t = 0; t < times; t++)
        correlator[t] += work->slices[(t + source->site[3]) % times] / (double)source_sites;
    return status;
}

static dwf_status solve_column(workspace *work, dwf_fermion *solution)
{
    quark_result *result = work->result;
    dwf_solve_stats *stats = &result->stats[work->column];
    dwf_solve_params params = work->job->solve;
    params.rule = DWF_RULE_TIME_SLICES;
    params.monitor = watch_solve;
    params.monitor_user = work;
    work->history = (history){.stride = 1};

    dwf_status status =
        dwf_solve_physical(work->op, solution, work->solution_5d, work->source, &params, stats);
    status = forgive_stall(status, stats, work->job->tolerated_residual);
    if (status != DWF_OK)
        return status;
    show_column(work, 1, true, stats->iterations, stats->residual);
    if (work->column == 0 || stats->iterations > result->stats[result->slowest].iterations) {
        result->slowest = work->column;
        result->slowest_history = work->history;
    }
    return DWF_OK;
}

static dwf_status measure_column(workspace *work)
{
    quark_result *result = work->result;
    dwf_fermion *solution =
        work->job->keep_columns ? result->columns[work->column] : work->solution;
    dwf_status status = make_source(work);
    if (status == DWF_OK)
        status = solve_column(work, solution);
    if (status == DWF_OK)
        status = add_to_correlator(work, solution, result->pion);
    if (status == DWF_OK && result->j5q)
        status = dwf_export_midpoint(work->op, work->solution, work->solution_5d);
    if (status == DWF_OK && result->j5q)
        status = add_to_correlator(work, work->solution, result->j5q);
    return status;
}

/* Memory that is lacking shows before the first solve, not after the last. */
static dwf_status create_fields(workspace *work)
{
    dwf_lattice *lattice = dwf_gauge_lattice(work->gauge);
    dwf_status status = dwf_fermion_create(&work->solution_5d, lattice, work->job->action->ls,
                                           DWF_DOUBLE, DWF_WHOLE);
    if (status == DWF_OK)
        status = dwf_fermion_create(&work->source, lattice, 1, DWF_DOUBLE, DWF_WHOLE);
    if (status == DWF_OK)
        status = dwf_fermion_create(&work->solution, lattice, 1, DWF_DOUBLE, DWF_WHOLE);
    for (int i = 0; work->job->keep_columns && i < QUARK_COLUMNS && status == DWF_OK; i++)
        status = dwf_fermion_create(&work->result->columns[i], lattice, 1, DWF_DOUBLE, DWF_WHOLE);
    return status;
}

dwf_status solve_quark(const quark_job *job, const dwf_gauge *gauge, quark_result *result)
{
    int times = dwf_lattice_describe(dwf_gauge_lattice(gauge)).dims[3];
    *result = (quark_result){.times = times, .pion = allocate(times, sizeof(double))};
    if (job->action->ls % 2 == 0)
        result->j5q = allocate(times, sizeof(double));
    workspace work = {job, gauge, result, .slices = allocate(times, sizeof(double))};

    dwf_status status = dwf_operator_create(&work.op, gauge, job->action);
    if (status == DWF_OK)
        status = create_fields(&work);
    for (; status == DWF_OK && work.column < QUARK_COLUMNS; work.column++)
        status = measure_column(&work);

    if (job->meter)
        progress_clear(job->meter);
    if (status != DWF_OK)
        quark_result_free(result);
    free(work.slices);
    dwf_fermion_destroy(work.solution);
    dwf_fermion_destroy(work.source);
    dwf_fermion_destroy(work.solution_5d);
    dwf_operator_destroy(work.op);
    return status;
}

void quark_result_free(quark_result *result)
{
    free(result->pion);
    free(result->j5q);
    for (int i = 0; i < QUARK_COLUMNS; i++)
        dwf_fermion_destroy(result->columns[i]);
    *result = (quark_result){0};
}
