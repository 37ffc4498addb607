/* Every grid that has as many ranks as are running gives the bits of one process. */
#include "harness/transcript.h"

typedef struct grid {
    int dims[4], ranks[4];
} grid;

enum { SPLIT_SETS = 15 };

static const grid others[] = {
    {{4, 2, 4, 2}, {1, 2, 1, 1}},  {{2, 4, 2, 4}, {1, 1, 2, 1}},  {{4, 2, 2, 2}, {1, 1, 1, 2}},
    {{4, 2, 2, 4}, {2, 1, 1, 1}},  {{12, 2, 2, 4}, {3, 1, 1, 1}}, {{2, 6, 4, 2}, {1, 3, 1, 1}},
    {{4, 2, 2, 12}, {1, 1, 1, 3}}, {{8, 2, 4, 2}, {4, 1, 1, 1}},  {{4, 4, 2, 2}, {1, 4, 1, 1}},
    {{2, 2, 12, 4}, {1, 1, 4, 1}}, {{4, 2, 2, 4}, {1, 1, 1, 4}},  {{4, 2, 2, 14}, {1, 1, 1, 7}},
    {{2, 2, 2, 2}, {1, 2, 2, 2}},  {{4, 6, 2, 4}, {1, 2, 1, 4}}};

/* First the 15 sets of split directions, with local extents of 4 in x and 3 elsewhere. */
static grid grid_number(int number)
{
    if (number >= SPLIT_SETS)
        return others[number - SPLIT_SETS];
    grid g;
    for (int mu = 0; mu < 4; mu++) {
        g.ranks[mu] = 1 + ((number + 1) >> mu & 1);
        g.dims[mu] = g.ranks[mu] == 1 ? 2 + 2 * (mu == number % 4) : mu == 0 ? 8 : 6;
    }
    return g;
}

static void for_all_grids(void (*check)(const grid *, dwf_lattice_params, int turn))
{
    int turn = 0;
    for (int number = 0; number < SPLIT_SETS + COUNT(others); number++) {
        const grid g = grid_number(number);
        const int *ranks = g.ranks;
        if (ranks[0] * ranks[1] * ranks[2] * ranks[3] != dwf_comm_size(test_comm()))
            continue;
        const dwf_lattice_params params = {
            .comm = test_comm(), .ranks = {ranks[0], ranks[1], ranks[2], ranks[3]}, .threads = 1};
        check(&g, params, turn++);
        pool_release(0);
    }
    assert_that(turn > 0);
}

/* The settings change from turn to turn. Two ranks, which are cheap, try each schedule with each
 * overlap on every grid. */
static void check_settings(const grid *g, dwf_lattice_params params, int turn)
{
    const int size = dwf_comm_size(test_comm()), count = size == 2 ? 9 : size < 8 ? 2 : 1;
    for (int i = turn * count; i < (turn + 1) * count; i++) {
        const ref_operator problem =
            make_problem(g->dims, general_action(size < 8 ? 2 + i % 8 : 3));
        const dwf_isa isa = DWF_ISA_AVX512 - (i + turn) / 2 % 3;
        params.isa = dwf_isa_available(isa) ? isa : DWF_ISA_DEFAULT;
        params.threads = size < 8 ? 1 + (i + i / 3 + turn + 1) % 3 : 1;
        params.schedule = DWF_SCHEDULE_OUTER + i % 3;
        params.overlap = DWF_OVERLAP_JOINED + (i / 3 + turn) % 3;
        params.order = DWF_ORDER_LEXICOGRAPHIC + (i + turn) % 3;
        params.streaming = i % 4 < 2 ? DWF_SWITCH_ON : DWF_SWITCH_OFF;
        check_same_as_one_process(&problem, params, (i + size) % 2, 2);
    }
}

DEFINE_TEST(operators_sums_and_first_iterations_have_the_same_bits)
{
    for_all_grids(check_settings);
}

static void check_whole_solves(const grid *g, dwf_lattice_params params, int turn)
{
    if (g->dims[0] * g->dims[1] * g->dims[2] * g->dims[3] > 256)
        return;
    const ref_operator problem = make_problem(g->dims, dwf_mobius(2, 1, 0.8, 1.5, 0.5));
    check_same_as_one_process(&problem, params, turn % 3 ? DWF_SINGLE : DWF_DOUBLE, 0);
}

DEFINE_TEST(whole_solves_have_the_same_bits)
{
    for_all_grids(check_whole_solves);
}

static void check_traffic(const grid *g, dwf_lattice_params params, int turn)
{
    enum { LS = 8, HALF_SPINOR_REALS = 12 };
    const dwf_precision precision = turn % 2;
    const ref_operator problem = make_problem(g->dims, standard_action(LS));
    const rig *r = make_rig(&problem, params);
    const dwf_lattice_info info = dwf_lattice_describe(r->lattice);
    int64_t face_sites = 0, neighbours = 0;
    for (int mu = 0; mu < 4; mu++) {
        assert_int_equal(info.local_dims[mu], g->dims[mu] / g->ranks[mu]);
        assert_int_equal(info.origin[mu], info.rank_coords[mu] * info.local_dims[mu]);
        face_sites += g->ranks[mu] > 1 ? 2 * info.local_sites / info.local_dims[mu] : 0;
        neighbours += g->ranks[mu] > 2 ? 2 : g->ranks[mu] - 1;
    }
    assert_int_equal(ref_site(g->ranks, info.rank_coords), dwf_comm_rank(test_comm()));

    const dwf_fermion *in = make_output(r->lattice, LS, precision, DWF_WHOLE);
    dwf_fermion *out = make_output_like(in);
    for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix += REF_HOP) {
        assert_ok(apply_matrix(r, matrix, DWF_PLAIN, out, in)); /* the links travel only once */
        dwf_lattice_reset_counters(r->lattice);
        assert_ok(apply_matrix(r, matrix, DWF_PLAIN, out, in));
        const dwf_counters counters = dwf_lattice_counters(r->lattice);
        assert_int_equal(counters.sent_messages, 2 * neighbours);
        assert_int_equal(counters.sent_bytes,
                         face_sites * LS * HALF_SPINOR_REALS *
                             (precision == DWF_DOUBLE ? sizeof(double) : sizeof(float)));
        assert_int_equal(counters.flops, 1320 * LS * info.local_sites);
        assert_that(counters.pack_seconds > 0 && counters.boundary_seconds > 0);
        assert_that(counters.bulk_seconds >= 0 && counters.wait_seconds >= 0);
    }
}

DEFINE_TEST(a_hop_sends_half_spinors_in_one_message_to_each_neighbour)
{
    for_all_grids(check_traffic);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(operators_sums_and_first_iterations_have_the_same_bits),
        TEST(whole_solves_have_the_same_bits),
        TEST(a_hop_sends_half_spinors_in_one_message_to_each_neighbour)};
    return RUN_TESTS(tests, argc, argv);
}
