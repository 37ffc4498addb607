/* How ranks get their places, and that they fail together. */
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "harness/transcript.h"

static double face_sites(const int dims[4], const int ranks[4])
{
    double block = 1, faces = 0;
    for (int mu = 0; mu < 4; mu++) {
        if (dims[mu] % (ranks[mu] * (mu == 0 ? 2 : 1)))
            return INFINITY;
        block *= (double)dims[mu] / ranks[mu];
        faces += ranks[mu] > 1 ? (double)ranks[mu] / dims[mu] : 0;
    }
    return round(2 * block * faces);
}

DEFINE_TEST(the_default_grid_has_the_least_surface)
{
    const int size = dwf_comm_size(test_comm());
    const int shapes[][4] = {{12, 12, 12, 12}, {48, 4, 4, 6}, {6, 48, 2, 4},
                             {4, 4, 24, 20},   {18, 2, 4, 2}, {24, 24, 24, 96}};
    for (int i = 0; i < 2 * COUNT(shapes); i++) {
        const int *dims = shapes[i / 2], fixed_t = i % 2;
        const dwf_lattice_info info = dwf_lattice_describe(make_lattice(
            dims, (dwf_lattice_params){.comm = test_comm(), .ranks = {[3] = fixed_t}}));
        double least = INFINITY;
        for (int n = 0; n < size * size * size * (fixed_t ? 1 : size); n++) {
            int ranks[4], count = 1;
            ref_coords((int[]){size, size, size, size}, n, ranks);
            for (int mu = 0; mu < 4; mu++)
                count *= ++ranks[mu];
            if (count == size)
                least = fmin(least, face_sites(dims, ranks));
        }
        assert_that(info.local_sites * size == info.sites);
        assert_that(face_sites(dims, info.ranks) == least);
    }
}

DEFINE_TEST(the_host_may_place_the_ranks)
{
    const int size = dwf_comm_size(test_comm()), rank = dwf_comm_rank(test_comm());
    const int places[][4] = {[2] = {1, 0}, [3] = {1, 2, 0}, [4] = {2, 0, 3, 1}};
    const int coords[] = {0, 0, places[size][rank], 0};
    const ref_operator problem = make_problem((int[]){4, 2, 12, 2}, general_action(3));
    const dwf_lattice_params params = {
        .comm = test_comm(), .ranks = {1, 1, size, 1}, .rank_coords = coords, .threads = 1};
    const dwf_lattice_info info = check_same_as_one_process(&problem, params, DWF_DOUBLE, 2);
    assert_int_equal(info.origin[2], coords[2] * 12 / size);
}

static void check_refused_on_all(dwf_lattice_params params, const char *words)
{
    dwf_lattice *lattice = NULL;
    params.comm = test_comm();
    assert_refused(dwf_lattice_create(&lattice, &params), words);
    assert_that(!lattice && same_message_on_all_ranks());
}

DEFINE_TEST(a_grid_that_does_not_fit_is_refused_with_both_numbers)
{
    const int size = dwf_comm_size(test_comm());
    check_refused_on_all((dwf_lattice_params){{8, 8, 8, 8}, .ranks = {1, 2, 2, 2}}, "ranks");
    assert_that(message_names(8) && message_names(size));
    check_refused_on_all((dwf_lattice_params){{8, 8, 8, 8}, .ranks = {1, 1, 1, 1}}, "ranks");
    assert_that(message_names(1) && message_names(size));
    check_refused_on_all((dwf_lattice_params){{10, 8, 8, 8}, .ranks = {size, 1, 1, 1}}, "x");
    assert_that(message_names(10) && message_names(size));
    if (size == 2)
        return;
    check_refused_on_all((dwf_lattice_params){{8, 8, 8, 10}, .ranks = {1, 1, 1, size}}, "divide");
    assert_that(message_names(10) && message_names(size));
    check_refused_on_all((dwf_lattice_params){{10, 2, 2, 2}, .ranks = {0, 1, 1, 0}}, "no grid");
    assert_that(message_names(10) && message_names(size));
}

DEFINE_TEST(one_ranks_bad_params_are_refused_on_all)
{
    const dwf_lattice_params good = {.dims = {4, 4, 4, 12}, .ranks = {1, 1, 1, 0}};
    dwf_lattice_params bad[] = {good, good, good, good, good};
    bad[0].dims[1] = 5;
    bad[1].dims[1] = 6;
    bad[2].rank_coords = (int[]){0, 0, 0, 0};
    bad[3].rank_coords = (int[]){0, 0, 0, 12};
    bad[4].threads = -1;
    const char *const words[] = {"odd", "differs", "same coordinates", "outside", "threads"};
    for (int i = 0; i < COUNT(bad); i++)
        check_refused_on_all(is_last_rank() ? bad[i] : good, words[i]);
}

DEFINE_TEST(a_read_that_fails_on_one_rank_fails_on_all)
{
    const ref_operator problem = make_problem((int[]){2, 2, 2, 12}, standard_action(1));
    const rig *r = make_rig(&problem, (dwf_lattice_params){.comm = test_comm()});
    char path[64];
    snprintf(path, sizeof path, "placement.%d.nersc", (int)getpid());
    assert_ok(dwf_comm_broadcast(test_comm(), path, sizeof path, 0));
    assert_ok(dwf_gauge_write(r->gauge, path, &(dwf_write_options){.overwrite = true}, NULL));
    for (int failing = 0; failing < dwf_comm_size(test_comm()); failing++) {
        const bool is_failing = dwf_comm_rank(test_comm()) == failing;
        assert_fails(dwf_gauge_read(r->gauge, is_failing ? "absent.nersc" : path), DWF_ERROR_IO,
                     "absent.nersc");
        assert_that(same_message_on_all_ranks());
    }
    assert_ok(dwf_gauge_read(r->gauge, path));
    assert_that(same_bits(fetch_links(r->gauge), problem.links));
    assert_that(!is_last_rank() || remove(path) == 0);
}

DEFINE_TEST(collectives_move_any_number_of_bytes)
{
    const int size = dwf_comm_size(test_comm()), rank = dwf_comm_rank(test_comm());
    const size_t lengths[] = {1, 13, 40001};
    for (int i = 0; i < COUNT(lengths); i++) {
        const size_t bytes = lengths[i];
        unsigned char *want = pool_allocate(size, bytes), *all = pool_allocate(size, bytes);
        for (size_t j = 0; j < size * bytes; j++)
            want[j] = 255 - j % 251;
        assert_ok(dwf_comm_gather(test_comm(), all, want + rank * bytes, bytes));
        assert_memory_equal(all, want, size * bytes);
        assert_ok(dwf_comm_broadcast(test_comm(), all + rank * bytes, bytes, size - 1));
        assert_memory_equal(all + rank * bytes, want + (size - 1) * bytes, bytes);
    }
    assert_ok(dwf_comm_agree(test_comm(), DWF_OK));
    for (int first = 0; first < size; first++)
        assert_int_equal(
            dwf_comm_agree(test_comm(), rank < first ? DWF_OK : DWF_ERROR_MEMORY + rank),
            DWF_ERROR_MEMORY + first);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(the_default_grid_has_the_least_surface),
                                       TEST(the_host_may_place_the_ranks),
                                       TEST(a_grid_that_does_not_fit_is_refused_with_both_numbers),
                                       TEST(one_ranks_bad_params_are_refused_on_all),
                                       TEST(a_read_that_fails_on_one_rank_fails_on_all),
                                       TEST(collectives_move_any_number_of_bytes)};
    return RUN_TESTS(tests, argc, argv);
}
