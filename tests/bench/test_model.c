/* The scaling model, against sums worked out here and a plain count of the grids. */
#include "model.h"
#include "support/ranks.h"

enum { ROOM = 512 };

static const model_inputs EXAMPLE = {.dims = {8, 8, 8, 32},
                                     .site_seconds = 1,
                                     .site_bytes = 100,
                                     .memory_bytes_per_second = 300,
                                     .network_bytes_per_second = 5,
                                     .message_seconds = 7,
                                     .overlaps = true};

static void four_nodes_split_the_long_axis(void **state)
{
    (void)state;
    model_hop hop;
    assert_int_equal(predict_best_grids(&EXAMPLE, 4, &hop, 1), 1);
    assert_memory_equal(hop.ranks, ((int[]){1, 1, 1, 4}), sizeof hop.ranks);
    /* A node writes 2048 sites, of which two faces of 256 are boundary. */
    assert_int_equal(hop.messages, 2);
    assert_true(hop.bytes == 512 * 50 && hop.pack == 256);
    assert_true(hop.bulk == 1536 && hop.boundary == 512);
    assert_true(hop.network == 14 + 5120 && hop.wait == 14 + 5120 - 1536);
    assert_true(hop.seconds == 256 + 14 + 5120 + 512);
}

static void overlap_hides_a_fast_network(void **state)
{
    (void)state;
    model_inputs inputs = EXAMPLE;
    inputs.network_bytes_per_second = 100;
    model_hop hop;
    predict_best_grids(&inputs, 2, &hop, 1);
    assert_int_equal(hop.messages, 1);
    assert_true(hop.wait == 0 && hop.seconds == 256 + 4096);
    inputs.overlaps = false;
    predict_best_grids(&inputs, 2, &hop, 1);
    assert_true(hop.wait == 7 + 256 && hop.seconds == 256 + 4096 + 7 + 256);
}

static int count_grids(const int dims[4], int nodes)
{
    int count = 0;
    for (int i = 0; i < nodes * nodes * nodes; i++) {
        const int x = 1 + i % nodes, y = 1 + i / nodes % nodes, z = 1 + i / nodes / nodes;
        count += nodes % (x * y * z) == 0 && dims[0] % (2 * x) == 0 && dims[1] % y == 0 &&
                 dims[2] % z == 0 && dims[3] % (nodes / (x * y * z)) == 0;
    }
    return count;
}

static void every_grid_is_ranked(void **state)
{
    (void)state;
    model_inputs inputs = EXAMPLE;
    inputs.dims[0] = 12;
    inputs.dims[2] = 10;
    static model_hop all[ROOM];
    for (int nodes = 1; nodes <= 64; nodes++) {
        const int count = predict_best_grids(&inputs, nodes, all, ROOM);
        assert_int_equal(count, count_grids(inputs.dims, nodes));
        for (int i = 1; i < count; i++)
            assert_true(all[i - 1].seconds <= all[i].seconds * (1 + 1e-12));
        model_hop best;
        if (predict_best_grids(&inputs, nodes, &best, 1))
            assert_memory_equal(best.ranks, all[0].ranks, sizeof best.ranks);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(four_nodes_split_the_long_axis),
                                       cmocka_unit_test(overlap_hides_a_fast_network),
                                       cmocka_unit_test(every_grid_is_ranked)};
    return RUN_TESTS(tests, argc, argv);
}
