#include "settings.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "op.h"
#include "subset.h"

const char *const sweep_names[] = {"optimisations", "distributions", "strong",
                                   "weak",          "ranks",         NULL};
const char *const switch_names[] = {"auto", "on", "off", NULL};

enum { MAX_ROUNDS = 99, MAX_NODES = 1 << 20, MAX_VARIED_THREADS = 4096, DEFAULT_LS = 16 };
static const int DEFAULT_DIMS[4] = {16, 16, 16, 32};

static bool parse_op(const char *text, void *target)
{
    for (const bench_op *const *op = all_ops; *op; op++)
        if (strcasecmp(text, (*op)->name) == 0) {
            *(const bench_op **)target = *op;
            return true;
        }
    return false;
}

static bool parse_axis(const char *text, void *target)
{
    sweep_axes *axes = target;
    const char *equals = strchr(text, '=');
    if (axes->count == MAX_AXES || !equals || equals == text || !equals[1])
        return false;
    axes->texts[axes->count++] = text;
    return true;
}

static option_spec *append(option_spec *end, const option_spec *table, size_t bytes)
{
    memcpy(end, table, bytes);
    return end + bytes / sizeof *table;
}

static option_spec *list_config_options(option_spec *table, bench_config *to)
{
    const option_spec options[] = {
        {"op", OPTION_CUSTOM, &to->op, "NAME", "what to time (default: hop)", .parse = parse_op,
         .expected = "the name of an operation"},
        {"lattice", OPTION_FOUR, to->lattice.dims, "LXxLYxLZxLT",
         "global extents (default: the gauge file's, or 16x16x16x32)", .min = 1,
         .max = DWF_MAX_EXTENT},
        {"ls", OPTION_INT, &to->lattice.ls, "N", "the fifth extent (default: 16)", .min = 1,
         .max = DWF_MAX_LS},
        {"gauge", OPTION_TEXT, &to->gauge_file, "FILE",
         .help = "links, repeated to fill the lattice (default: built-in ones)"},
        {"seconds", OPTION_POSITIVE, &to->seconds, "S",
         .help = "how long to sample (default: 1, or 0.3 a round in a sweep)"},
        {"prefetch", OPTION_CHOICE, &to->lattice.prefetch,
         .help = "of the coming sites' neighbours", .choices = switch_names},
        {"streaming", OPTION_CHOICE, &to->lattice.streaming,
         .help = "stores that bypass the caches", .choices = switch_names},
        {"mass", OPTION_REAL, &to->mass, "X", .help = "(default: 0.01)"},
        {"m5", OPTION_REAL, &to->m5, "X", .help = "(default: 1.8)"},
        {"b", OPTION_REAL, &to->b, "X", .help = "(default: 1.5)"},
        {"c", OPTION_REAL, &to->c, "X", .help = "(default: 0.5)"},
        {"tolerance", OPTION_POSITIVE, &to->tolerance, "X", .help = "of solve (default: 1e-8)"},
        {"shifts", OPTION_INT, &to->shifts, "N", "of multishift (default: 10)", .min = 1,
         .max = DWF_MAX_SHIFTS}};
    return append(table, options, sizeof options);
}

static option_spec *list_program_options(option_spec *table, bench_settings *to)
{
    model_settings *model = &to->model;
    const option_spec options[] = {
        {"adjoint", OPTION_FLAG, &to->config.adjoint, .help = "hop and twisted apply the adjoint"},
        {"zmobius", OPTION_FLAG, &to->config.zmobius, .help = "complex b and c that vary with s"},
        {"json", OPTION_FLAG, &to->json, .help = "print one JSON object instead of tables"},
        {"peaks", OPTION_FLAG, &to->peaks, .help = "measure the hardware's peaks for JSON too"},
        {"sweep", OPTION_CHOICE, &to->sweep, .help = "time a family of variants in turn",
         .choices = sweep_names},
        {"vary", OPTION_CUSTOM, &to->axes, "OPTION=A,B,...",
         "sweep over an option's values; up to 6 times", .parse = parse_axis,
         .expected = "OPTION=A,B,..., up to 6 times"},
        {"rounds", OPTION_INT, &to->rounds, "N", "turns of each variant (default: 3 in a sweep)",
         .min = 1, .max = MAX_ROUNDS},
        {"model", OPTION_FLAG, &model->predict, .help = "predict the hop's strong scaling"},
        {"check-model", OPTION_FLAG, &model->check,
         .help = "compare that prediction with runs on the ranks at hand"},
        {"nodes", OPTION_INT, &model->nodes, "N", "the model's largest count (default: 1024)",
         .min = 1, .max = MAX_NODES, .given = &model->has_inputs},
        {"latency-us", OPTION_POSITIVE, &model->latency_us, "X",
         .help = "the model's microseconds per message (default: 2)", .given = &model->has_inputs},
        {"network-gbits", OPTION_POSITIVE, &model->network_gbits, "X",
         .help = "the model's gigabits per second out of a node (default: 56)",
         .given = &model->has_inputs},
        {"node-gflops", OPTION_POSITIVE, &model->node_gflops, "X",
         .help = "the model's hop on a node (default: measured)", .given = &model->has_inputs},
        {"memory-gbs", OPTION_POSITIVE, &model->memory_gbs, "X",
         .help = "the model's memory gigabytes per second (default: measured)",
         .given = &model->has_inputs}};
    return append(table, options, sizeof options);
}

/* What program_start reads for the whole run, and the flags, in forms that take a value. */
static option_spec *list_varied_options(option_spec *table, bench_config *to, int flags[2])
{
    static const char *const answers[] = {"no", "yes", NULL};
    dwf_lattice_params *lattice = &to->lattice;
    const option_spec options[] = {
        {"precision", OPTION_CHOICE, &to->precision, .choices = precision_names},
        {"isa", OPTION_CHOICE, &lattice->isa, .choices = isa_names},
        {"schedule", OPTION_CHOICE, &lattice->schedule, .choices = schedule_names},
        {"order", OPTION_CHOICE, &lattice->order, .choices = order_names},
        {"overlap", OPTION_CHOICE, &lattice->overlap, .choices = overlap_names},
        {"threads", OPTION_INT, &lattice->threads, .min = 1, .max = MAX_VARIED_THREADS},
        {"ranks", OPTION_FOUR, lattice->ranks, "PXxPYxPZxPT", .min = 1, .max = DWF_MAX_EXTENT},
        {"adjoint", OPTION_CHOICE, &flags[0], .choices = answers},
        {"zmobius", OPTION_CHOICE, &flags[1], .choices = answers}};
    return append(table, options, sizeof options);
}

void apply_option(bench_config *config, const char *name, const char *value)
{
    option_spec table[MAX_OPTIONS + 1] = {{0}};
    int flags[2] = {config->adjoint, config->zmobius};
    list_varied_options(list_config_options(table, config), config, flags);
    const option_spec *spec = table;
    while (spec->name && strcmp(spec->name, name) != 0)
        spec++;
    if (!spec->name)
        give_up(fail(EXIT_USAGE, "--vary: '%s' is not an option that can vary", name));

    char program[] = "", error[OPTION_ERROR_SIZE], *option = format_text("--%s", name);
    char *words[] = {program, option, (char *)value, NULL};
    const int end = options_parse(table, 3, words, error);
    free(option);
    if (end < 0)
        give_up(fail(EXIT_USAGE, "--vary: %s", error));
    config->adjoint = flags[0];
    config->zmobius = flags[1];
}

static const char *about_text(void)
{
    static char text[4096] = "Times an operation of libdwf, and checks the result that it timed.\n"
                             "With no options it runs a short standard set. The operations:\n\n";
    for (const bench_op *const *op = all_ops; *op; op++) {
        const size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "  %-12s%s\n", (*op)->name, (*op)->summary);
    }
    return text;
}

static void choose_mode(bench_settings *settings, bool precision_given)
{
    const bench_config *config = &settings->config;
    const bool models = settings->model.predict || settings->model.check;
    const bool names_a_case = config->op || config->gauge_file || config->lattice.ls ||
                              settings->lattice_given || precision_given;
    if (settings->sweep == SWEEP_NONE && settings->axes.count > 0)
        settings->sweep = SWEEP_CUSTOM;
    if (models && (settings->sweep != SWEEP_NONE || (config->op && config->op != &op_hop)))
        give_up(fail(EXIT_USAGE, "the model is of the hop alone: it takes no --sweep, --vary or "
                                 "other --op"));
    if (!models && settings->model.has_inputs)
        give_up(fail(EXIT_USAGE, "the options of the model need --model or --check-model"));
    if (models && config->lattice.ranks[0])
        give_up(fail(EXIT_USAGE, "the model chooses the rank grids: leave out --ranks"));
    if (settings->sweep == SWEEP_NONE && !models && !names_a_case)
        settings->sweep = SWEEP_STANDARD;
}

static void fill_defaults(bench_settings *settings)
{
    bench_config *config = &settings->config;
    const bool is_single = settings->sweep == SWEEP_NONE;
    if (!config->op)
        config->op = &op_hop;
    if (!config->lattice.ls)
        config->lattice.ls = DEFAULT_LS;
    if (!settings->lattice_given && config->gauge_file)
        require(
            dwf_gauge_file_dims(config->lattice.comm, config->gauge_file, config->lattice.dims));
    else if (!settings->lattice_given)
        memcpy(config->lattice.dims, DEFAULT_DIMS, sizeof DEFAULT_DIMS);
    if (config->seconds == 0)
        config->seconds = is_single ? 1 : 0.3;
    if (!settings->rounds)
        settings->rounds = is_single || settings->sweep == SWEEP_STANDARD ? 1 : 3;
    settings->peaks |= !settings->json;
}

static void take_shared(bench_config *config, const invocation *shared)
{
    const dwf_lattice_params own = config->lattice;
    config->precision = shared->precision;
    config->lattice = shared->lattice;
    memcpy(config->lattice.dims, own.dims, sizeof own.dims);
    config->lattice.ls = own.ls;
    config->lattice.prefetch = own.prefetch;
    config->lattice.streaming = own.streaming;
}

bench_settings read_settings(int argc, char **argv)
{
    bench_settings settings = {
        .config = {.mass = 0.01, .m5 = 1.8, .b = 1.5, .c = 0.5, .tolerance = 1e-8, .shifts = 10},
        .sweep = SWEEP_NONE,
        .model = {.nodes = 1024, .latency_us = 2, .network_gbits = 56}};
    option_spec table[MAX_OPTIONS + 1] = {{0}};
    list_program_options(list_config_options(table, &settings.config), &settings);
    const command self = {
        .name = "dwf-bench",
        .about = about_text(),
        .examples = "  dwf-bench --op hop --lattice 16x16x16x32 --ls 16 --precision single\n"
                    "  dwf-bench --op cg --vary ls=8,12,16,24 --vary isa=avx2,avx512\n"
                    "  mpirun -np 8 dwf-bench --sweep strong --threads 1 --json > strong.json\n"
                    "  dwf-bench --model --lattice 32x32x32x64 --ls 8 --network-gbits 56\n",
        .options = table,
        .takes = TAKES_PRECISION | TAKES_KERNEL_OPTIONS,
        .default_precision = DWF_SINGLE};
    const invocation shared = program_start(&self, argc, argv);
    take_shared(&settings.config, &shared);
    settings.lattice_given = settings.config.lattice.dims[0] != 0;
    choose_mode(&settings, shared.precision_given);
    fill_defaults(&settings);
    return settings;
}
