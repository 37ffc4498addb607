/* A whole solve with the default solver, from the moment that the links are loaded. */
#include <string.h>

#include "blocks.h"
#include "links.h"
#include "op.h"
#include "subset.h"

static void point_site(const int x[4], double *values, void *user)
{
    (void)user;
    memset(values, 0, SPINOR_REALS * sizeof *values);
    values[0] = x[0] == 0 && x[1] == 0 && x[2] == 0 && x[3] == 0;
}

static dwf_fermion *new_point_source(const bench_run *run)
{
    dwf_fermion *point = NULL, *source = new_field(run, DWF_DOUBLE, DWF_WHOLE);
    require(dwf_fermion_create(&point, run->lattice, 1, DWF_DOUBLE, DWF_WHOLE));
    require(dwf_fermion_import_sites(point, point_site, NULL, DWF_CALL_THREADED));
    require(dwf_import_physical(run->dirac, source, point));
    dwf_fermion_destroy(point);
    return source;
}

static bench_sample sample_solve(bench_run *run)
{
    const dwf_solve_params params = {.tolerance = run->config->tolerance, .rule = DWF_RULE_GLOBAL};
    const double start = start_sample(run);
    create_operator(run);
    run->in = new_point_source(run);
    run->out = new_field(run, DWF_DOUBLE, DWF_WHOLE);
    require(dwf_solve(run->dirac, run->out, run->in, &params, run->stats));
    bench_sample sample = end_sample(run, start, 1);
    sample.iterations = (double)run->stats->iterations;
    json_object_set_new(run->extras, "iterations", json_integer(run->stats->iterations));
    json_object_set_new(run->extras, "residual", json_real(run->stats->residual));
    json_object_set_new(run->extras, "tolerance", json_real(params.tolerance));
    return sample;
}

static bench_verdict check_solve(bench_run *run)
{
    /* Unfused blocks round differently from the solver's own product. */
    const double rounding = 1e-15;
    return (bench_verdict){consume_residual(run, run->out, run->in),
                           run->config->tolerance + rounding};
}

const bench_op op_solve = {.name = "solve",
                           .summary = "M x = b for a point source, with the operator's set-up",
                           .prepare = load_links,
                           .sample = sample_solve,
                           .check = check_solve,
                           .runs_once = true,
                           .mixed_precision = true};
