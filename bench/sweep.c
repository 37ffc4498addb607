#include "sweep.h"

#include "plan.h"
#include "result.h"
#include "subset.h"

typedef struct sweep_state {
    const bench_settings *settings;
    bench_plan plan;
    json_t *peaks;
    int round;
} sweep_state;

/* A sweep goes on without a variant whose lattice cannot be made on its ranks. */
static bool can_run(const bench_config *config, bool says_why)
{
    dwf_lattice *lattice = NULL;
    const dwf_status status = dwf_lattice_create(&lattice, &config->lattice);
    dwf_lattice_destroy(lattice);
    if (status != DWF_OK && says_why)
        notice("skipped a variant: %s", dwf_error_message());
    return status == DWF_OK;
}

static void take_turn(const sweep_state *sweep, const bench_config *config, json_t *turns)
{
    if (sweep->settings->sweep != SWEEP_NONE && !can_run(config, sweep->round == 0))
        return;
    json_t *result = measure(config);
    if (sweep->settings->peaks)
        add_peaks(result, config, sweep->peaks);
    size_t place = 0;
    while (place < json_array_size(turns) &&
           get_number(json_array_get(turns, place), "seconds") < get_number(result, "seconds"))
        place++;
    json_array_insert_new(turns, place, result);
}

/* Adds a result to `turns`, which go from the fastest to the slowest. */
static void run_variant(const sweep_state *sweep, const bench_variant *variant, json_t *turns)
{
    bench_config config = variant->config;
    if (!variant->processes && !variant->takes_cores) {
        take_turn(sweep, &config, turns);
        return;
    }
    const bool is_active = variant->takes_cores
                               ? sweep->plan.host.index % config.lattice.threads == 0
                               : dwf_comm_rank(config.lattice.comm) < variant->processes;
    config.lattice.comm = subset_enter(is_active ? 0 : -1);
    if (is_active && variant->takes_cores)
        bind_threads(&sweep->plan.host, config.lattice.threads);
    if (is_active)
        take_turn(sweep, &config, turns);
    subset_leave(config.lattice.comm);
}

/* The median turn, with the range of all. */
static json_t *summarise(const json_t *turns)
{
    const size_t count = json_array_size(turns);
    json_t *result = json_array_get(turns, count / 2);
    if (count > 1) {
        const double range = get_number(json_array_get(turns, count - 1), "seconds") -
                             get_number(json_array_get(turns, 0), "seconds");
        set_number(result, "spread", range / get_number(result, "seconds"));
    }
    return result;
}

/* The speed per rank, over that of the last result on one rank. */
static void add_efficiencies(json_t *results)
{
    double alone = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        const double processes = get_number(result, "processes");
        const double speed =
            get_number(result, "sites") / get_number(result, "seconds") / processes;
        if (processes == 1)
            alone = speed;
        set_number(result, "efficiency", speed / alone);
    }
}

/* Each round sets every variant up afresh, so that only one is in memory at a time. */
static json_t *run_rounds(sweep_state *sweep)
{
    const bench_plan *plan = &sweep->plan;
    json_t *turns = json_array(), *results = json_array();
    for (int i = 0; i < plan->count; i++)
        json_array_append_new(turns, json_array());
    for (sweep->round = 0; sweep->round < sweep->settings->rounds; sweep->round++)
        for (int i = 0; i < plan->count; i++)
            run_variant(sweep, &plan->variants[i], json_array_get(turns, i));
    for (int i = 0; i < plan->count; i++)
        if (json_array_size(json_array_get(turns, i)) > 0)
            json_array_append(results, summarise(json_array_get(turns, i)));
    json_decref(turns);
    return results;
}

json_t *run_sweep(const bench_settings *settings)
{
    sweep_state sweep = {.settings = settings, .plan = make_plan(settings), .peaks = json_object()};
    json_t *results = run_rounds(&sweep);
    if (agree_on_code(is_first_rank() && json_array_size(results) == 0))
        give_up(fail(EXIT_USAGE, "no variant can run"));
    if (settings->sweep == SWEEP_STRONG || settings->sweep == SWEEP_WEAK)
        add_efficiencies(results);

    const char *name = settings->sweep < SWEEP_CUSTOM      ? sweep_names[settings->sweep]
                       : settings->sweep == SWEEP_STANDARD ? "standard"
                                                           : "custom";
    json_t *object = json_pack("{ss sO si so}", "sweep", name, "axes", sweep.plan.axes, "rounds",
                               settings->rounds, "results", results);
    json_decref(sweep.peaks);
    free_plan(&sweep.plan);
    return object;
}
