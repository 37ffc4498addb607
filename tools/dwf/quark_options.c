#include "quark_options.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Takes a, bi, a+bi or a-bi, and returns the text after it, or NULL. */
static const char *take_complex(const char *text, dwf_complex *value)
{
    char *end;
    *value = (dwf_complex){strtod(text, &end), 0};
    if (end == text)
        return NULL;
    if (*end == 'i') {
        *value = (dwf_complex){0, value->re};
        end++;
    } else if (*end == '+' || *end == '-') {
        value->im = strtod(end, &end);
        if (*end++ != 'i')
            return NULL;
    }
    return isfinite(value->re) && isfinite(value->im) ? end + strspn(end, " ") : NULL;
}

static bool parse_complex_list(const char *text, void *target)
{
    complex_list *list = target;
    for (list->count = 0; list->count < DWF_MAX_LS; text++) {
        text = take_complex(text, &list->values[list->count++]);
        if (!text || *text != ',')
            return text && *text == '\0';
    }
    return false;
}

static option_spec list_option(const char *name, complex_list *target, const char *value_name,
                               const char *help)
{
    return (option_spec){name,
                         OPTION_CUSTOM,
                         target,
                         value_name,
                         help,
                         .parse = parse_complex_list,
                         .expected = "numbers such as 1.5 or 0.6+0.8i, with commas between them"};
}

void quark_options_init(quark_options *options, const option_spec *more, option_spec *table)
{
    *options = (quark_options){.m5 = 1.8,
                               .tolerance = 1e-8,
                               .b = {1, {{1.5, 0}}},
                               .c = {1, {{0.5, 0}}},
                               .phases = {4, {{1, 0}, {1, 0}, {1, 0}, {-1, 0}}},
                               .source.seed = 1};
    quark_source *source = &options->source;
    const option_spec shared[] = {
        {"ls", OPTION_INT, &options->ls, "N", "slices of the fifth dimension", .min = 1,
         .max = DWF_MAX_LS, .required = true},
        {"mass", OPTION_REAL, &options->mass, "M", "of the quark", .required = true},
        {"m5", OPTION_REAL, &options->m5, "M", .help = "height of the wall (default: 1.8)"},
        list_option("b", &options->b, "B[,B...]", "one value, or one for each s (default: 1.5)"),
        list_option("c", &options->c, "C[,C...]", "likewise (default: 0.5); Shamir is --b 1 --c 0"),
        list_option("phases", &options->phases, "X,Y,Z,T",
                    "at the boundaries, such as 0.6+0.8i (default: 1,1,1,-1)"),
        {"point", OPTION_FOUR, source->site, "X,Y,Z,T", "a point source (default: 0,0,0,0)",
         .max = DWF_MAX_EXTENT - 1, .given = &options->point_given},
        {"wall", OPTION_INT, &options->wall_time, "T", "a wall of Z2 noise at this time",
         .max = DWF_MAX_EXTENT - 1, .given = &source->is_wall},
        {"seed", OPTION_SEED, &source->seed, "N", "of the wall's noise (default: 1)",
         .given = &options->seed_given},
        {"smear", OPTION_POSITIVE, &source->smear_width, "W",
         .help = "smear the source to about exp(-r^2 / W^2)"},
        {"smear-steps", OPTION_INT, &source->smear_steps, "N", "(default: 3 W^2, rounded up)",
         .min = 1, .max = DWF_MAX_SMEARING_STEPS},
        {"tolerance", OPTION_POSITIVE, &options->tolerance, "R",
         .help = "of the true residual, on every time slice (default: 1e-8)"},
        {"max-iterations", OPTION_INT, &options->max_iterations, "N",
         "of one solve (default: until it stalls)", .min = 1, .max = INT_MAX},
        solver_option(&options->solver),
        restart_option(&options->solver),
        no_preconditioner_option(&options->solver),
        lattice_option(&options->input),
        ignore_checks_option(&options->input),
        json_option(&options->json),
        {0}};
    *options_append(options_append(table, shared), more) = (option_spec){0};
}

static int spread_over_slices(const char *name, const complex_list *list, int ls,
                              dwf_complex *values)
{
    if (list->count != 1 && list->count != ls)
        return fail(EXIT_USAGE, "--%s has %d values, and takes 1 or Ls = %d", name, list->count,
                    ls);
    for (int s = 0; s < ls; s++)
        values[s] = list->values[s % list->count];
    return EXIT_SUCCESS;
}

int quark_options_finish(quark_options *options)
{
    quark_source *source = &options->source;
    if (options->phases.count != 4)
        return fail(EXIT_USAGE, "--phases has %d values, and takes 4", options->phases.count);
    if (options->tolerance >= 1)
        return fail(EXIT_USAGE, "--tolerance takes a number below 1");
    if (source->is_wall && options->point_given)
        return fail(EXIT_USAGE, "there is one source: give --point or --wall");
    if (options->seed_given && !source->is_wall)
        return fail(EXIT_USAGE, "--seed is for --wall");
    if (source->smear_steps && source->smear_width == 0)
        return fail(EXIT_USAGE, "--smear-steps is for --smear");
    if (source->is_wall)
        source->site[3] = options->wall_time;

    dwf_action *action = &options->action;
    *action = dwf_shamir(options->ls, options->m5, options->mass);
    action->boundary = dwf_boundary_phases(options->phases.values);
    int code = spread_over_slices("b", &options->b, options->ls, action->b);
    return code ? code : spread_over_slices("c", &options->c, options->ls, action->c);
}

int quark_options_fit(const quark_options *options, const int dims[4])
{
    const int *site = options->source.site;
    for (int mu = 0; mu < 4; mu++)
        if (site[mu] >= dims[mu])
            return fail(EXIT_USAGE, "the source has %c = %d, and the lattice ends at %d",
                        "xyzt"[mu], site[mu], dims[mu] - 1);
    return EXIT_SUCCESS;
}

/* One noise for a whole ensemble would be a bias that no jackknife sees, if its gauge is fixed. */
static uint64_t noise_seed(const quark_options *options, const gauge_file *file)
{
    return options->source.seed ^ (uint64_t)file->report.checksum.words[0] << 32;
}

quark_job quark_job_for(const quark_options *options, const gauge_file *file, progress *meter)
{
    const char *slash = strrchr(file->path, '/');
    quark_job job = {
        .action = &options->action,
        .source = options->source,
        .solve = {.tolerance = options->tolerance, .max_iterations = options->max_iterations},
        .meter = meter,
        .label = slash ? slash + 1 : file->path};
    job.solve = with_solver(job.solve, &options->solver);
    job.source.seed = noise_seed(options, file);
    return job;
}

/* A complex number is [re, im], and one real number stands alone. */
static json_t *record_list(const complex_list *list)
{
    if (list->count == 1 && list->values[0].im == 0)
        return json_real(list->values[0].re);
    json_t *array = json_array();
    for (int i = 0; i < list->count; i++)
        json_array_append_new(array, json_pack("[ff]", list->values[i].re, list->values[i].im));
    return array;
}

static json_t *record_source(const quark_source *source)
{
    json_t *record = source->is_wall
                         ? json_pack("{ss si so}", "kind", "wall", "time", source->site[3], "seed",
                                     record_seed(source->seed))
                         : json_pack("{ss so}", "kind", "point", "site", record_four(source->site));
    if (source->smear_width > 0)
        json_object_set_new(record, "smear", json_real(source->smear_width));
    if (source->smear_steps)
        json_object_set_new(record, "smear_steps", json_integer(source->smear_steps));
    return record;
}

json_t *record_solver(const solver_options *solver)
{
    json_t *record = json_object();
    if (solver->method)
        json_object_set_new(record, "solver", json_string(solver_names[solver->method]));
    if (solver->restart)
        json_object_set_new(record, "restart", json_integer(solver->restart));
    if (solver->no_preconditioner)
        json_object_set_new(record, "no_preconditioner", json_true());
    return record;
}

json_t *record_parameters(const quark_options *options)
{
    json_t *record =
        json_pack("{si sf sf so so so so sf}", "ls", options->ls, "mass", options->mass, "m5",
                  options->m5, "b", record_list(&options->b), "c", record_list(&options->c),
                  "phases", record_list(&options->phases), "source",
                  record_source(&options->source), "tolerance", options->tolerance);
    record_extend(record, record_solver(&options->solver));
    return record;
}

json_t *record_setup(const char *program, const quark_options *options, const gauge_file *file)
{
    json_t *record = new_record(program);
    json_object_set_new(record, "parameters", record_parameters(options));
    record_extend(record, record_gauge_file(file));
    if (options->source.is_wall)
        json_object_set_new(record, "noise_seed", record_seed(noise_seed(options, file)));
    return record;
}

json_t *record_history(const history *kept)
{
    return json_pack("{sI so}", "stride", (json_int_t)kept->stride, "residuals",
                     record_numbers(kept->residuals, kept->count));
}

json_t *record_result(const quark_result *result)
{
    json_t *solves = json_array();
    for (const dwf_solve_stats *stats = result->stats; stats < result->stats + QUARK_COLUMNS;
         stats++)
        json_array_append_new(
            solves, json_pack("{sI so so sf}", "iterations", (json_int_t)stats->iterations,
                              "residual", record_number(stats->residual), "slice_residual",
                              record_number(stats->slice_residual), "seconds", stats->seconds));
    json_t *convergence = json_pack("{si}", "column", result->slowest);
    record_extend(convergence, record_history(&result->slowest_history));
    return json_pack("{so so so so}", "pion", record_numbers(result->pion, result->times), "j5q",
                     record_numbers(result->j5q, result->times), "solves", solves, "convergence",
                     convergence);
}

static void print_list(const char *name, const complex_list *list)
{
    print(" --%s ", name);
    for (int i = 0; i < list->count; i++) {
        print("%s%.15g", i ? "," : "", list->values[i].re);
        if (list->values[i].im != 0)
            print("%+.15gi", list->values[i].im);
    }
}

void print_parameters(const quark_options *options)
{
    const quark_source *source = &options->source;
    const int *site = source->site;
    print("# libdwf %s\n# --ls %d --mass %.15g --m5 %.15g", dwf_version(), options->ls,
          options->mass, options->m5);
    print_list("b", &options->b);
    print_list("c", &options->c);
    print_list("phases", &options->phases);
    if (source->is_wall)
        print(" --wall %d --seed %" PRIu64, site[3], source->seed);
    else
        print(" --point %d,%d,%d,%d", site[0], site[1], site[2], site[3]);
    if (source->smear_width > 0)
        print(" --smear %.15g", source->smear_width);
    if (source->smear_steps)
        print(" --smear-steps %d", source->smear_steps);
    if (options->solver.method)
        print(" --solver %s", solver_names[options->solver.method]);
    if (options->solver.restart)
        print(" --restart %d", options->solver.restart);
    if (options->solver.no_preconditioner)
        print(" --no-preconditioner");
    print(" --tolerance %.15g\n", options->tolerance);
}
