#include "plan.h"

#include <omp.h>
#include <string.h>

#include "subset.h"
#include "timing.h"

enum { MAX_VARIANTS = 4096 };

static void add_variant(bench_plan *plan, const bench_variant *variant)
{
    if (plan->count == MAX_VARIANTS)
        give_up(fail(EXIT_USAGE, "a sweep can have %d variants at most", MAX_VARIANTS));
    plan->variants[plan->count++] = *variant;
}

typedef void (*variant_change)(bench_variant *variant, const char *name, const json_t *value);

/* Replaces each variant by one for each of `values`, which the plan takes over. */
static void add_axis(bench_plan *plan, const char *name, json_t *values, variant_change change)
{
    bench_variant *before = plan->variants;
    const int count = plan->count;
    json_array_append_new(plan->values, values);
    plan->variants = allocate(MAX_VARIANTS, sizeof *plan->variants);
    plan->count = 0;
    for (int i = 0; i < count; i++)
        for (size_t k = 0; k < json_array_size(values); k++) {
            add_variant(plan, &before[i]);
            change(&plan->variants[plan->count - 1], name, json_array_get(values, k));
        }
    json_array_append_new(plan->axes, json_string(name));
    free(before);
}

static void set_option(bench_variant *variant, const char *name, const json_t *value)
{
    apply_option(&variant->config, name, json_string_value(value));
}

static bool has_axis(const bench_plan *plan, const char *name)
{
    for (size_t i = 0; i < json_array_size(plan->axes); i++)
        if (strcmp(json_string_value(json_array_get(plan->axes, i)), name) == 0)
            return true;
    return false;
}

static json_t *split_at_commas(const char *list)
{
    json_t *values = json_array();
    for (bool more = true; more;) {
        const size_t length = strcspn(list, ",");
        json_array_append_new(values, json_stringn_nocheck(list, length));
        more = list[length] != '\0';
        list += length + more;
    }
    return values;
}

static void add_user_axis(bench_plan *plan, const char *text)
{
    const int length = (int)strcspn(text, "=");
    char *name = format_text("%.*s", length, text);
    if (has_axis(plan, name))
        give_up(fail(EXIT_USAGE, "--vary: %s is given twice", name));
    add_axis(plan, name, split_at_commas(text + length + 1), set_option);
    free(name);
}

/* An axis of a named sweep gives way to the user's own value or values for that option. */
static void add_preset(bench_plan *plan, bool is_fixed, const char *name, json_t *values)
{
    if (is_fixed || has_axis(plan, name))
        json_decref(values);
    else
        add_axis(plan, name, values, set_option);
}

/* All but "auto". */
static json_t *every_choice(const char *const *names)
{
    json_t *values = json_array();
    while (*++names)
        json_array_append_new(values, json_string(*names));
    return values;
}

static void plan_optimisations(bench_plan *plan, const dwf_lattice_params *lattice)
{
    json_t *isas = json_array();
    for (int isa = DWF_ISA_PORTABLE; isa_names[isa]; isa++)
        if (max_over_ranks(lattice->comm, !dwf_isa_available(isa)) == 0)
            json_array_append_new(isas, json_string(isa_names[isa]));
    add_preset(plan, lattice->isa, "isa", isas);
    add_preset(plan, lattice->order, "order", every_choice(order_names));
    add_preset(plan, lattice->prefetch, "prefetch", split_at_commas("off,on"));
}

int next_count(int count, int largest)
{
    return count == largest ? 0 : 2 * count < largest ? 2 * count : largest;
}

static int threads_of(const dwf_lattice_params *lattice)
{
    return (int)max_over_ranks(lattice->comm,
                               lattice->threads ? lattice->threads : omp_get_max_threads());
}

static void plan_distributions(bench_plan *plan, const bench_settings *settings)
{
    const dwf_lattice_params *lattice = &settings->config.lattice;
    const int most = threads_of(lattice);
    json_t *counts = json_array();
    for (int threads = 1; threads; threads = next_count(threads, most))
        json_array_append_new(counts, json_sprintf("%d", threads));
    add_preset(plan, settings->lattice_given || settings->config.gauge_file, "lattice",
               split_at_commas("4x4x4x8,8x8x8x8,16x16x16x32"));
    add_preset(plan, lattice->schedule, "schedule", every_choice(schedule_names));
    add_preset(plan, false, "threads", counts);
}

static void set_processes(bench_variant *variant, const char *name, const json_t *value)
{
    (void)name;
    variant->processes = (int)json_integer_value(value);
}

/* The lattice is one rank's share. The count's prime factors go to t, z, y and x in turn. */
static void grow_with_processes(bench_variant *variant, const char *name, const json_t *value)
{
    dwf_lattice_params *lattice = &variant->config.lattice;
    set_processes(variant, name, value);
    for (int mu = 0; mu < 4; mu++)
        lattice->ranks[mu] = 1;
    for (int rest = variant->processes, factor = 2, mu = 3; rest > 1; mu = (mu + 3) % 4) {
        while (rest % factor != 0)
            factor++;
        lattice->ranks[mu] *= factor;
        rest /= factor;
    }
    for (int mu = 0; mu < 4; mu++)
        lattice->dims[mu] *= lattice->ranks[mu];
}

static void plan_scaling(bench_plan *plan, dwf_comm *world, variant_change change)
{
    json_t *counts = json_array();
    for (int count = 1; count; count = next_count(count, dwf_comm_size(world)))
        json_array_append_new(counts, json_integer(count));
    add_axis(plan, "processes", counts, change);
}

static void trade_ranks_for_threads(bench_variant *variant, const char *name, const json_t *value)
{
    (void)name;
    variant->config.lattice.threads = (int)json_integer_value(value);
    variant->takes_cores = true;
}

static void plan_ranks(bench_plan *plan, const dwf_lattice_params *lattice)
{
    if (lattice->threads || has_axis(plan, "threads"))
        give_up(fail(EXIT_USAGE, "--sweep ranks chooses the threads: start one rank per core"));
    plan->host = view_host(lattice->comm, omp_get_max_threads());
    const int most = (int)max_over_ranks(lattice->comm, plan->host.ranks);
    json_t *counts = json_array();
    for (int threads = 1; threads <= most; threads++)
        if (max_over_ranks(lattice->comm, plan->host.ranks % threads) == 0)
            json_array_append_new(counts, json_integer(threads));
    add_axis(plan, "threads", counts, trade_ranks_for_threads);
}

static void plan_standard(bench_plan *plan)
{
    static const char *const names[] = {"op", "lattice", "ls", "precision"};
    static const char *const cases[][4] = {
        {"hop", "8x8x8x8", "8", "single"},        {"hop", "8x8x8x8", "8", "double"},
        {"hop", "16x16x16x32", "16", "single"},   {"hop", "16x16x16x32", "16", "double"},
        {"schur", "16x16x16x16", "12", "single"}, {"cg", "16x16x16x16", "12", "single"},
        {"cg", "16x16x16x16", "12", "double"},    {"solve", "8x8x8x16", "12", "double"}};
    const bench_variant base = plan->variants[--plan->count];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        add_variant(plan, &base);
        for (int k = 0; k < 4; k++)
            apply_option(&plan->variants[i].config, names[k], cases[i][k]);
    }
    for (int k = 0; k < 4; k++)
        json_array_append_new(plan->axes, json_string(names[k]));
}

static void check_rank_sweep(const bench_plan *plan, const bench_settings *settings)
{
    const dwf_lattice_params *lattice = &settings->config.lattice;
    const char *name = sweep_names[settings->sweep];
    if (dwf_comm_size(lattice->comm) == 1)
        give_up(fail(EXIT_USAGE, "--sweep %s needs several ranks: start it under mpirun", name));
    if (lattice->ranks[0] || has_axis(plan, "ranks"))
        give_up(fail(EXIT_USAGE, "--sweep %s chooses the rank grids: leave out --ranks", name));
}

bench_plan make_plan(const bench_settings *settings)
{
    const dwf_lattice_params *lattice = &settings->config.lattice;
    bench_plan plan = {.variants = allocate(MAX_VARIANTS, sizeof *plan.variants),
                       .axes = json_array(),
                       .values = json_array()};
    add_variant(&plan, &(bench_variant){.config = settings->config});
    for (int i = 0; i < settings->axes.count; i++)
        add_user_axis(&plan, settings->axes.texts[i]);
    if (settings->sweep >= SWEEP_STRONG && settings->sweep <= SWEEP_RANKS)
        check_rank_sweep(&plan, settings);
    switch (settings->sweep) {
    case SWEEP_OPTIMISATIONS: plan_optimisations(&plan, lattice); break;
    case SWEEP_DISTRIBUTIONS: plan_distributions(&plan, settings); break;
    case SWEEP_STRONG: plan_scaling(&plan, lattice->comm, set_processes); break;
    case SWEEP_WEAK: plan_scaling(&plan, lattice->comm, grow_with_processes); break;
    case SWEEP_RANKS: plan_ranks(&plan, lattice); break;
    case SWEEP_STANDARD: plan_standard(&plan); break;
    default: break;
    }
    return plan;
}

void free_plan(bench_plan *plan)
{
    json_decref(plan->values);
    json_decref(plan->axes);
    free(plan->variants);
}
