/* The time of a hop on a grid of nodes, each one rank, from a node's rates and the network's:
 *
 *     time = pack + bulk + wait + boundary,    wait = max(network - bulk, 0)
 */
#ifndef BENCH_MODEL_H
#define BENCH_MODEL_H

#include <stdbool.h>

typedef struct model_inputs {
    int dims[4];
    double site_seconds; /* a node's time to write one 4D site, with all its s */
    double site_bytes;   /* of such a site in a field */
    double memory_bytes_per_second, network_bytes_per_second, message_seconds;
    bool overlaps;
} model_inputs;

/* Of one node, for a hop from one parity to the other. */
typedef struct model_hop {
    int ranks[4], local_dims[4];
    double pack, bulk, network, wait, boundary, seconds;
    double bytes;
    int messages;
} model_hop;

/* Predicts for every grid of `nodes` that the library accepts, and keeps the `room` fastest, in
 * order. Returns how many it kept. */
int predict_best_grids(const model_inputs *inputs, int nodes, model_hop *best, int room);

#endif
