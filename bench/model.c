#include "model.h"

#include <math.h>

static model_hop predict(const model_inputs *inputs, const int ranks[4])
{
    model_hop hop = {0};
    double sites = 0.5, bulk_sites = 0.5, face_sites = 0;
    for (int mu = 0; mu < 4; mu++) {
        hop.ranks[mu] = ranks[mu];
        hop.local_dims[mu] = inputs->dims[mu] / ranks[mu];
        sites *= hop.local_dims[mu];
        bulk_sites *= fmax(hop.local_dims[mu] - (ranks[mu] > 1 ? 2 : 0), 0);
    }
    for (int mu = 0; mu < 4; mu++)
        if (ranks[mu] > 1) {
            face_sites += 2 * sites / hop.local_dims[mu];
            hop.messages += ranks[mu] == 2 ? 1 : 2; /* both faces go to one neighbour, or to two */
        }

    /* Packing reads a spinor, and writes the half of it that is sent. */
    hop.bytes = face_sites * inputs->site_bytes / 2;
    hop.pack = 3 * hop.bytes / inputs->memory_bytes_per_second;
    hop.bulk = bulk_sites * inputs->site_seconds;
    hop.boundary = (sites - bulk_sites) * inputs->site_seconds;
    hop.network =
        hop.messages * inputs->message_seconds + hop.bytes / inputs->network_bytes_per_second;
    hop.wait = inputs->overlaps ? fmax(hop.network - hop.bulk, 0) : hop.network;
    hop.seconds = hop.pack + sites * inputs->site_seconds + hop.wait;
    return hop;
}

/* Of equally fast grids, the one that has fewer messages wins, and then the earlier one. */
static bool is_better(const model_hop *a, const model_hop *b)
{
    const bool ties = fabs(a->seconds - b->seconds) <= 1e-12 * a->seconds;
    return ties ? a->messages < b->messages : a->seconds < b->seconds;
}

static int insert(const model_hop *hop, model_hop *best, int count, int room)
{
    int place = count;
    for (; place > 0 && is_better(hop, &best[place - 1]); place--)
        if (place < room)
            best[place] = best[place - 1];
    if (place < room)
        best[place] = *hop;
    return count < room ? count + 1 : count;
}

/* The next count of ranks above `count` that divides both numbers, or 0. */
static int next_divisor(int count, int extent, int nodes)
{
    while (++count <= extent && count <= nodes)
        if (extent % count == 0 && nodes % count == 0)
            return count;
    return 0;
}

/* Grids that split t come first, and those that split x last, as their faces are the most and the
 * least contiguous. The local x extent stays even. */
int predict_best_grids(const model_inputs *inputs, int nodes, model_hop *best, int room)
{
    const int *dims = inputs->dims;
    int count = 0;
    for (int x = 1; x; x = next_divisor(x, dims[0] / 2, nodes))
        for (int y = 1; y; y = next_divisor(y, dims[1], nodes / x))
            for (int z = 1; z; z = next_divisor(z, dims[2], nodes / x / y)) {
                const int ranks[4] = {x, y, z, nodes / x / y / z};
                if (dims[3] % ranks[3] != 0)
                    continue;
                const model_hop hop = predict(inputs, ranks);
                count = insert(&hop, best, count, room);
            }
    return count;
}
