#include "prediction.h"

#include <math.h>
#include <string.h>

#include "model.h"
#include "peaks.h"
#include "plan.h"
#include "result.h"
#include "subset.h"
#include "timing.h"

enum { CHECKED_GRIDS = 8 };

/* A lattice that has this many sites, and this many per thread, is out of cache: a larger one would
 * run no slower. */
static const double LARGE_SITES = 1 << 18, LARGE_THREAD_SITES = 1 << 15;

typedef struct node_model {
    const bench_settings *settings;
    model_inputs inputs;
    int threads;
    int timed_dims[4]; /* where inputs.site_seconds was measured */
} node_model;

static double volume(const int dims[4])
{
    return (double)dims[0] * dims[1] * dims[2] * dims[3];
}

static double site_flops(const node_model *node)
{
    return (double)HOP_FLOPS * node->settings->config.lattice.ls;
}

static node_model describe_node(const bench_settings *settings)
{
    const bench_config *config = &settings->config;
    const model_settings *given = &settings->model;
    dwf_lattice_params alone = config->lattice;
    alone.comm = NULL;
    memset(alone.ranks, 0, sizeof alone.ranks);
    dwf_lattice *lattice = NULL;
    require(dwf_lattice_create(&lattice, &alone));
    node_model node = {.settings = settings, .threads = dwf_lattice_describe(lattice).threads};
    const int64_t bytes = dwf_fermion_bytes(lattice, alone.ls, config->precision, DWF_WHOLE);
    dwf_lattice_destroy(lattice);

    dwf_comm *world = config->lattice.comm;
    const double gbs = given->memory_gbs > 0
                           ? given->memory_gbs
                           : measure_peak_gbs(world, node.threads) / dwf_comm_size(world);
    node.inputs = (model_inputs){.site_bytes = (double)bytes / volume(alone.dims),
                                 .memory_bytes_per_second = 1e9 * gbs,
                                 .network_bytes_per_second = 1e9 * given->network_gbits / 8,
                                 .message_seconds = 1e-6 * given->latency_us,
                                 .overlaps = alone.overlap != DWF_OVERLAP_NONE};
    memcpy(node.inputs.dims, alone.dims, sizeof alone.dims);
    return node;
}

/* Halves the longest extent, keeping it even, until no more than `sites` are left. */
static void shrink(int dims[4], double sites)
{
    while (volume(dims) > fmax(sites, 16)) {
        int longest = 3;
        for (int mu = 2; mu >= 0; mu--)
            longest = dims[mu] > dims[longest] ? mu : longest;
        dims[longest] = (dims[longest] + 2) / 4 * 2;
    }
}

/* The hop of each rank on a lattice of its own, all at once. */
static double time_site(const bench_config *base, const int dims[4])
{
    dwf_comm *world = base->lattice.comm;
    const bool has_company = dwf_comm_size(world) > 1;
    bench_config config = *base;
    config.gauge_file = NULL;
    memcpy(config.lattice.dims, dims, sizeof config.lattice.dims);
    memset(config.lattice.ranks, 0, sizeof config.lattice.ranks);
    if (has_company)
        config.lattice.comm = subset_enter(dwf_comm_rank(world));
    json_t *result = measure(&config);
    const double seconds = get_number(result, "seconds");
    json_decref(result);
    if (has_company)
        subset_leave(config.lattice.comm);
    return max_over_ranks(world, seconds) / (volume(dims) / 2);
}

/* A node's rate depends on its share of the lattice, which may come to fit its caches. */
static void rate_node(node_model *node, int nodes)
{
    const double given_gflops = node->settings->model.node_gflops;
    if (given_gflops > 0) {
        node->inputs.site_seconds = 1e-9 * site_flops(node) / given_gflops;
        return;
    }
    const bench_config *config = &node->settings->config;
    const double threads = max_over_ranks(config->lattice.comm, node->threads);
    int dims[4];
    memcpy(dims, node->inputs.dims, sizeof dims);
    shrink(dims, fmin(volume(dims) / nodes, fmax(LARGE_SITES, LARGE_THREAD_SITES * threads)));
    if (memcmp(dims, node->timed_dims, sizeof dims) != 0)
        node->inputs.site_seconds = time_site(config, dims);
    memcpy(node->timed_dims, dims, sizeof dims);
}

static json_t *describe_hop(const node_model *node, int nodes, const model_hop *hop)
{
    const double flops = site_flops(node) * volume(node->inputs.dims) / 2;
    const bool communicates_most = hop->pack + hop->wait > hop->bulk + hop->boundary;
    return json_pack(
        "{ss si so so sf sf sf sf sf sf sf sf sf si ss}", "source", "predicted", "nodes", nodes,
        "ranks", extents_text(hop->ranks), "local_lattice", extents_text(hop->local_dims),
        "seconds", hop->seconds, "gflops", 1e-9 * flops / hop->seconds, "node_gflops",
        1e-9 * site_flops(node) / node->inputs.site_seconds, "pack_seconds", hop->pack,
        "bulk_seconds", hop->bulk, "wait_seconds", hop->wait, "boundary_seconds", hop->boundary,
        "network_seconds", hop->network, "sent_bytes", hop->bytes, "sent_messages", hop->messages,
        "dominant", communicates_most ? "communication" : "computation");
}

static json_t *describe_model(const node_model *node, const char *name, json_t *results)
{
    const bench_config *config = &node->settings->config;
    const model_settings *given = &node->settings->model;
    return json_pack("{ss sb so si ss sf sf sf so}", "sweep", name, "prediction", true, "lattice",
                     extents_text(node->inputs.dims), "ls", config->lattice.ls, "precision",
                     precision_names[config->precision], "latency_us", given->latency_us,
                     "network_gbits", given->network_gbits, "memory_gbs",
                     1e-9 * node->inputs.memory_bytes_per_second, "results", results);
}

json_t *predict_scaling(const bench_settings *settings)
{
    node_model node = describe_node(settings);
    json_t *results = json_array();
    double alone_seconds = 0;
    for (int nodes = 1; nodes; nodes = next_count(nodes, settings->model.nodes)) {
        model_hop best;
        rate_node(&node, nodes);
        if (!predict_best_grids(&node.inputs, nodes, &best, 1)) {
            notice("no grid of %d nodes divides the lattice", nodes);
            continue;
        }
        if (nodes == 1)
            alone_seconds = best.seconds;
        json_t *row = describe_hop(&node, nodes, &best);
        set_number(row, "efficiency", alone_seconds / best.seconds / nodes);
        json_array_append_new(results, row);
    }
    return describe_model(&node, "model", results);
}

json_t *check_prediction(const bench_settings *settings)
{
    bench_config config = settings->config;
    const int ranks = dwf_comm_size(config.lattice.comm);
    if (ranks == 1)
        give_up(fail(EXIT_USAGE, "--check-model needs several ranks: start it under mpirun"));
    node_model node = describe_node(settings);
    rate_node(&node, ranks);
    model_hop best[CHECKED_GRIDS];
    const int count = predict_best_grids(&node.inputs, ranks, best, CHECKED_GRIDS);
    if (count == 0)
        give_up(fail(EXIT_USAGE, "no grid of %d ranks divides the lattice", ranks));

    json_t *results = json_array();
    for (int i = 0; i < count; i++) {
        memcpy(config.lattice.ranks, best[i].ranks, sizeof best[i].ranks);
        json_t *measured = measure(&config);
        json_object_set_new(measured, "source", json_string("measured"));
        set_number(measured, "over_predicted", get_number(measured, "seconds") / best[i].seconds);
        json_array_append_new(results, describe_hop(&node, ranks, &best[i]));
        json_array_append_new(results, measured);
    }
    return describe_model(&node, "model-check", results);
}
