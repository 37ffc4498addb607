#include "result.h"

#include <math.h>

#include "binding.h"
#include "common/parse.h"
#include "op.h"
#include "peaks.h"
#include "settings.h"
#include "subset.h"

double get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void set_number(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        json_object_set_new(object, key, json_real(value));
}

static void set_count(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_integer(llround(value)));
}

json_t *extents_text(const int extents[4])
{
    return json_sprintf("%dx%dx%dx%d", extents[0], extents[1], extents[2], extents[3]);
}

/* JSON text is UTF-8, and a path need not be. */
static json_t *gauge_text(const char *path)
{
    json_t *text = json_string(path ? path : "built-in");
    return text ? text : json_string("a file whose name is not UTF-8");
}

static json_t *describe_run(const bench_run *run)
{
    const bench_config *config = run->config;
    const dwf_lattice_info *info = &run->info;
    json_t *result = json_pack(
        "{ss so si ss so ss si si so ss ss ss ss ss ss ss}", "op", config->op->name, "lattice",
        extents_text(info->dims), "ls", config->lattice.ls, "precision",
        config->op->mixed_precision ? "mixed" : precision_names[config->precision], "gauge",
        gauge_text(config->gauge_file), "isa", isa_names[info->isa], "threads", info->threads,
        "processes", dwf_comm_size(info->comm), "ranks", extents_text(info->ranks), "comm",
        dwf_comm_name(info->comm), "binding", check_binding(info->comm, info->threads), "schedule",
        schedule_names[info->schedule], "order", order_names[info->order], "prefetch",
        switch_names[info->prefetch], "streaming", switch_names[info->streaming], "overlap",
        overlap_names[info->overlap]);
    if (run->hop || run->twisted)
        json_object_set_new(result, "adjoint", json_boolean(config->adjoint));
    if (run->dirac) {
        json_object_set_new(result, "zmobius", json_boolean(config->zmobius));
        set_number(result, "mass", config->mass);
        set_number(result, "m5", config->m5);
        set_number(result, "b", config->b);
        set_number(result, "c", config->c);
    }
    return result;
}

static void add_rates(json_t *result, const bench_run *run, const bench_sample *sample)
{
    const double seconds = sample->seconds / sample->calls, sites = (double)run->sites;
    const int hops = run->config->op->hops;
    const double counted_flops = sum_over_ranks(run->info.comm, (double)sample->counters.flops);
    const double flops = hops ? sites * hops * HOP_FLOPS : counted_flops / sample->calls;
    const double own_bytes = run->call_bytes
                                 ? (double)run->call_bytes
                                 : (double)sample->counters.memory_bytes / sample->calls;
    const double bytes = sum_over_ranks(run->info.comm, own_bytes);
    set_number(result, "seconds", seconds);
    set_count(result, "sites", sites);
    if (flops > 0) {
        set_count(result, "flops", flops);
        set_number(result, "gflops", 1e-9 * flops / seconds);
    }
    if (bytes > 0) {
        set_number(result, "bytes_per_site", bytes / sites / fmax(sample->iterations, 1));
        set_number(result, "gbs", 1e-9 * bytes / seconds);
    }
}

/* Per call, and as means over the ranks. */
static void add_breakdown(json_t *result, dwf_comm *comm, const bench_sample *sample)
{
    const dwf_counters *counters = &sample->counters;
    const struct {
        const char *key;
        double value;
    } parts[] = {{"hops", (double)counters->hops},
                 {"pack_seconds", counters->pack_seconds},
                 {"bulk_seconds", counters->bulk_seconds},
                 {"wait_seconds", counters->wait_seconds},
                 {"boundary_seconds", counters->boundary_seconds},
                 {"sent_bytes", (double)counters->sent_bytes},
                 {"sent_messages", (double)counters->sent_messages}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        set_number(result, parts[i].key,
                   sum_over_ranks(comm, parts[i].value) / dwf_comm_size(comm) / sample->calls);
}

json_t *measure(const bench_config *config)
{
    bench_run run;
    run_open(&run, config);
    config->op->prepare(&run);
    const bench_timing timing = time_op(&run);
    const bench_verdict verdict = config->op->check(&run);
    if (!(verdict.error <= verdict.bound))
        give_up(fail(EXIT_FAILED_CHECK, "the result of %s is wrong: its error is %.3g, above %.3g",
                     config->op->name, verdict.error, verdict.bound));

    json_t *result = describe_run(&run);
    add_rates(result, &run, &timing.median);
    if (timing.median.counters.hops > 0)
        add_breakdown(result, run.info.comm, &timing.median);
    if (timing.copy_seconds > 0)
        set_number(result, "memcpy_ratio", get_number(result, "seconds") / timing.copy_seconds);
    json_object_update(result, run.extras);
    set_count(result, "samples", timing.samples);
    set_number(result, "check_error", verdict.error);
    run_close(&run);
    return result;
}

static void add_share(json_t *result, const char *rate, const char *peak, const char *share,
                      const json_t *peaks, const char *key)
{
    set_number(result, peak, get_number(peaks, key));
    set_number(result, share, get_number(result, rate) / get_number(peaks, key));
}

void add_peaks(json_t *result, const bench_config *config, json_t *known)
{
    dwf_comm *comm = config->lattice.comm;
    const int threads = (int)get_number(result, "threads");
    const dwf_precision precision = config->op->mixed_precision ? DWF_SINGLE : config->precision;
    int isa = DWF_ISA_PORTABLE;
    parse_choice(json_string_value(json_object_get(result, "isa")), isa_names, &isa);
    char *cores = format_text("%d %d", dwf_comm_size(comm), threads);
    char *units = format_text("%s %d %d", cores, isa, precision);
    if (json_object_get(result, "gflops")) {
        if (!json_object_get(known, units))
            set_number(known, units, measure_peak_gflops(comm, threads, isa, precision));
        add_share(result, "gflops", "peak_gflops", "fma_share", known, units);
    }
    if (json_object_get(result, "gbs")) {
        if (!json_object_get(known, cores))
            set_number(known, cores, measure_peak_gbs(comm, threads));
        add_share(result, "gbs", "peak_gbs", "bandwidth_share", known, cores);
    }
    free(units);
    free(cores);
}
