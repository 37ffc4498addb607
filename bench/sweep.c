#include "sweep.h"

#include "plan.h"
#include "result.h"
#include "subset.h"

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

static void take_turn(const bench_settings *settings, const bench_config *config, int round,
                      json_t *turns)
{
    if (settings->sweep != SWEEP_NONE && !can_run(config, round == 0))
        return;
    json_t *result = measure(config);
    if (settings->peaks)
        add_peaks(result, config);
    size_t place = 0;
    while (place < json_array_size(turns) &&
           get_number(json_array_get(turns, place), "seconds") < get_number(result, "seconds"))
        place++;
    json_array_insert_new(turns, place, result);
}

/* Adds a result to `turns`, which go from the fastest to the slowest. */
static void run_variant(const bench_settings *settings, const bench_plan *plan, int index,
                        int round, json_t *turns)
{
    const bench_variant *variant = &plan->variants[index];
    bench_config config = variant->config;
    if (!variant->processes && !variant->takes_cores) {
        take_turn(settings, &config, round, turns);
        return;
    }
    const bool is_active = variant->takes_cores
                               ? plan->host.index % config.lattice.threads == 0
                               : dwf_comm_rank(config.lattice.comm) < variant->processes;
    config.lattice.comm = subset_enter(is_active ? 0 : -1);
    if (is_active && variant->takes_cores)
        bind_threads(&plan->host, config.lattice.threads);
    if (is_active)
        take_turn(settings, &config, round, turns);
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

json_t *run_sweep(const bench_settings *settings)
{
    bench_plan plan = make_plan(settings);
    json_t *turns = json_array(), *results = json_array();
    for (int i = 0; i < plan.count; i++)
        json_array_append_new(turns, json_array());
    for (int round = 0; round < settings->rounds; round++)
        for (int i = 0; i < plan.count; i++)
            run_variant(settings, &plan, i, round, json_array_get(turns, i));
    for (int i = 0; i < plan.count; i++)
        if (json_array_size(json_array_get(turns, i)) > 0)
            json_array_append(results, summarise(json_array_get(turns, i)));
    json_decref(turns);
    if (agree_on_code(is_first_rank() && json_array_size(results) == 0))
        give_up(fail(EXIT_USAGE, "no variant can run"));
    if (settings->sweep == SWEEP_STRONG || settings->sweep == SWEEP_WEAK)
        add_efficiencies(results);

    const char *name = settings->sweep < SWEEP_CUSTOM      ? sweep_names[settings->sweep]
                       : settings->sweep == SWEEP_STANDARD ? "standard"
                                                           : "custom";
    json_t *sweep = json_pack("{ss sO si so}", "sweep", name, "axes", plan.axes, "rounds",
                              settings->rounds, "results", results);
    free_plan(&plan);
    return sweep;
}
