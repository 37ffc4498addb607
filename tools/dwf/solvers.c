/* dwf solvers: one system, by every method. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/fields.h"
#include "quark_options.h"

static const char program[] = "dwf solvers";

typedef struct comparison {
    int ls, max_iterations;
    double mass, m5, b, c, kappa, mu, tolerance;
    bool has_mass, has_kappa, has_mu, has_wall_option, json;
    solver_options solver;
    gauge_input input;

    dwf_operator *mobius;
    dwf_twisted *twisted;
    dwf_fermion *x, *source;
} comparison;

static int check_options(const comparison *self)
{
    if (self->has_kappa && (self->ls || self->has_mass || self->has_wall_option))
        return fail(EXIT_USAGE,
                    "--kappa is for a 4D operator, without --ls, --mass, --m5, --b, --c");
    if (!self->has_kappa && (!self->ls || !self->has_mass || self->has_mu))
        return fail(EXIT_USAGE, "give --ls and --mass, or else --kappa and perhaps --mu");
    return self->tolerance < 1 ? 0 : fail(EXIT_USAGE, "--tolerance takes a number below 1");
}

/* Column s is 1 in component s at the origin. */
static void point_columns(const int x[4], double *values, void *columns)
{
    const int count = *(const int *)columns, reals = 2 * QUARK_COLUMNS;
    memset(values, 0, sizeof *values * reals * count);
    for (int s = 0; s < count; s++)
        values[s * reals + 2 * s] = !x[0] && !x[1] && !x[2] && !x[3];
}

static dwf_status pose(comparison *self, const dwf_gauge *gauge)
{
    dwf_lattice *lattice = dwf_gauge_lattice(gauge);
    const dwf_twisted_action twisted = dwf_twisted_mass(self->kappa, self->mu);
    const dwf_action mobius = dwf_mobius(self->ls, self->m5, self->mass, self->b, self->c);
    int columns = self->has_kappa ? QUARK_COLUMNS : 1, ls = self->has_kappa ? columns : self->ls;
    dwf_fermion *points = NULL;
    dwf_status status = self->has_kappa ? dwf_twisted_create(&self->twisted, gauge, &twisted)
                                        : dwf_operator_create(&self->mobius, gauge, &mobius);
    if (status == DWF_OK)
        status = dwf_fermion_create(&self->x, lattice, ls, DWF_DOUBLE, DWF_WHOLE);
    if (status == DWF_OK)
        status = dwf_fermion_create(&self->source, lattice, ls, DWF_DOUBLE, DWF_WHOLE);
    if (status == DWF_OK)
        status = dwf_fermion_create(&points, lattice, columns, DWF_DOUBLE, DWF_WHOLE);
    if (status == DWF_OK)
        status = dwf_fermion_import_sites(points, point_columns, &columns, DWF_CALL_THREADED);
    if (status == DWF_OK)
        status = self->twisted ? dwf_fermion_copy(self->source, points)
                               : dwf_import_physical(self->mobius, self->source, points);
    dwf_fermion_destroy(points);
    return status;
}

typedef struct watcher {
    history history;
    progress *meter;
    const char *name;
} watcher;

static bool watch_method(const dwf_progress *now, void *user)
{
    watcher *self = user;
    extend_history(&self->history, now);
    progress_show(self->meter, 0, false, "%s, iteration %lld, residual %.1e", self->name,
                  (long long)now->iteration, now->history[now->iteration]);
    return false;
}

/* A method that fails is a result too. */
static int try_method(const comparison *self, progress *meter, json_t *results)
{
    watcher watch = {{.stride = 1}, meter, solver_names[self->solver.method]};
    const dwf_solve_params params =
        with_solver((dwf_solve_params){.tolerance = self->tolerance,
                                       .max_iterations = self->max_iterations,
                                       .monitor = watch_method,
                                       .monitor_user = &watch},
                    &self->solver);
    dwf_solve_stats stats[QUARK_COLUMNS] = {0};
    const dwf_status status =
        self->twisted ? dwf_twisted_solve(self->twisted, self->x, self->source, &params, stats)
                      : dwf_solve(self->mobius, self->x, self->source, &params, stats);
    progress_clear(meter);
    if (status != DWF_OK && status < DWF_LIMIT_REACHED)
        return report(status);
    if (status != DWF_OK)
        notice("%s: %s", watch.name, dwf_error_message());
    double residual = 0;
    for (int c = 0; c < QUARK_COLUMNS; c++)
        residual = worse_of(residual, stats[c].residual);
    json_array_append_new(results, json_pack("{ss ss sI so sf so}", "solver", watch.name, "status",
                                             dwf_status_name(status), "iterations",
                                             (json_int_t)stats->iterations, "residual",
                                             record_number(residual), "seconds", stats->seconds,
                                             "convergence", record_history(&watch.history)));
    if (!self->json)
        print("%-10s %10lld %10.2e %10.3f  %s\n", watch.name, (long long)stats->iterations,
              residual, stats->seconds, dwf_status_name(status));
    return EXIT_SUCCESS;
}

static json_t *record_problem(const comparison *self)
{
    json_t *record = self->has_kappa
                         ? json_pack("{sf sf}", "kappa", self->kappa, "mu", self->mu)
                         : json_pack("{si sf sf sf sf}", "ls", self->ls, "mass", self->mass, "m5",
                                     self->m5, "b", self->b, "c", self->c);
    json_object_set_new(record, "tolerance", json_real(self->tolerance));
    record_extend(record, record_solver(&self->solver));
    return record;
}

static int compare(comparison *self, const gauge_file *file)
{
    json_t *record = new_record(program), *results = json_array();
    json_object_set_new(record, "parameters", record_problem(self));
    record_extend(record, record_gauge_file(file));
    json_object_set_new(record, "solvers", results);
    int code = report(pose(self, file->gauge));
    if (!code && !self->json)
        print("# %-8s %10s %10s %10s  %s\n", "solver", "iterations", "residual", "seconds",
              "status");
    progress meter = progress_start(DWF_METHOD_GCR + 1);
    for (; !code && solver_names[self->solver.method]; self->solver.method++, meter.done++)
        code = try_method(self, &meter, results);
    if (!code && self->json)
        print_record(record);
    json_decref(record);
    dwf_fermion_destroy(self->source);
    dwf_fermion_destroy(self->x);
    dwf_twisted_destroy(self->twisted);
    dwf_operator_destroy(self->mobius);
    return code;
}

int run_solvers(int argc, char **argv)
{
    comparison self = {.m5 = 1.8, .b = 1.5, .c = 0.5, .tolerance = 1e-8};
    bool *is_wall = &self.has_wall_option;
    const option_spec options[] = {
        {"ls", OPTION_INT, &self.ls, "N", "of a Möbius operator", .min = 1, .max = DWF_MAX_LS},
        {"mass", OPTION_REAL, &self.mass, "M", "its quark's", .given = &self.has_mass},
        {"m5", OPTION_REAL, &self.m5, "M", "(default: 1.8)", .given = is_wall},
        {"b", OPTION_REAL, &self.b, "B", "(default: 1.5)", .given = is_wall},
        {"c", OPTION_REAL, &self.c, "C", "(default: 0.5)", .given = is_wall},
        {"kappa", OPTION_REAL, &self.kappa, "K", "of a Wilson operator", .given = &self.has_kappa},
        {"mu", OPTION_REAL, &self.mu, "M", "its twisted mass (default: 0)", .given = &self.has_mu},
        {"tolerance", OPTION_POSITIVE, &self.tolerance, "R",
         .help = "of the true residual (default: 1e-8)"},
        {"max-iterations", OPTION_INT, &self.max_iterations, "N",
         "of each method (default: until it stalls)", .min = 1, .max = INT_MAX},
        restart_option(&self.solver),
        no_preconditioner_option(&self.solver),
        lattice_option(&self.input),
        ignore_checks_option(&self.input),
        json_option(&self.json),
        {0}};
    const command solvers = {
        .name = program,
        .operands = "FILE",
        .min_operands = 1,
        .max_operands = 1,
        .about = "Solves for a point source on the gauge file FILE by every method, and says how\n"
                 "each one fared. tools/plot_solvers.py runs this and plots the residuals.\n",
        .examples = "  dwf solvers lat.nersc --ls 12 --mass 0.04\n"
                    "  dwf solvers lat.nersc --kappa 0.15 --mu 0.01 --no-preconditioner\n",
        .options = options,
        .takes = TAKES_KERNEL_OPTIONS};
    invocation run = program_start(&solvers, argc, argv);
    run.lattice.ls = self.has_kappa ? QUARK_COLUMNS : self.ls;

    gauge_file file = {0};
    int code = check_options(&self);
    if (!code)
        code = load_gauge_file(&file, run.operands[0], &self.input, &run.lattice);
    if (!code)
        code = compare(&self, &file);
    dwf_gauge_destroy(file.gauge);
    return code;
}
