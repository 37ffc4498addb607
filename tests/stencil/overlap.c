/* A stencil's bulk runs while its messages travel, and a failed exchange is made up for. */
#include <math.h>

#include "harness/fields.h"
#include "harness/mock_peer.h"

enum { SLICE = 4 * 4 * 4, LOCAL_TIMES = 6 };

typedef struct watch {
    mock_peer *peer;
    dwf_field *field;
    dwf_stencil *stencil;
    int sites_in_flight;
} watch;

static void add_neighbours(const dwf_site_run *run, void *user)
{
    watch *seen = user;
    seen->sites_in_flight += seen->peer->in_flight ? run->count : 0;
    for (int i = 0; i < 2 * run->count; i++)
        dwf_sum_add(run->sums, *(const double *)dwf_run_in(run, 0, i % 2, i / 2));
}

static watch open_watch(dwf_overlap overlap)
{
    watch seen = {.peer = make_mock_peer()};
    seen.peer->message_seconds = INFINITY;
    seen.peer->poisons = true;
    dwf_lattice *lattice = make_lattice(
        (int[4]){4, 4, 4, 2 * LOCAL_TIMES},
        (dwf_lattice_params){.comm = &seen.peer->comm, .threads = 1, .overlap = overlap});
    static const int offsets[2][4] = {{0, 0, 0, 1}, {0, 0, 0, -1}};
    const dwf_stencil_input input = {sizeof(double), 2, offsets};
    const dwf_stencil_params params = {add_neighbours, &input, .input_count = 1, .sum_count = 1};
    assert_ok(dwf_stencil_create(&seen.stencil, lattice, &params));
    assert_ok(dwf_field_create(&seen.field, lattice, sizeof(double)));
    return seen;
}

static void close_watch(watch *seen)
{
    dwf_stencil_destroy(seen->stencil);
    dwf_field_destroy(seen->field);
}

static void fill(watch *seen, double value)
{
    double *values = dwf_field_edit(seen->field);
    for (int site = 0; site < SLICE * LOCAL_TIMES; site++)
        values[site] = value;
}

static dwf_status mean_neighbour(watch *seen, double *mean)
{
    const dwf_status status =
        dwf_stencil_apply(seen->stencil, NULL, (const dwf_field **)&seen->field, seen, mean);
    *mean /= 2 * SLICE * LOCAL_TIMES;
    return status;
}

DEFINE_TEST(all_sites_without_ghosts_run_while_messages_travel)
{
    for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++) {
        watch seen = open_watch(overlap);
        double mean = 0;
        fill(&seen, 3);
        assert_ok(mean_neighbour(&seen, &mean));
        assert_near(mean, 3, 0);
        const bool overlaps = overlap != DWF_OVERLAP_NONE;
        assert_int_equal(seen.sites_in_flight, overlaps ? SLICE * (LOCAL_TIMES - 2) : 0);
        assert_int_equal(seen.peer->polls > 0, overlaps);
        close_watch(&seen);
    }
}

DEFINE_TEST(input_is_sent_again_after_a_failed_exchange)
{
    watch seen = open_watch(DWF_OVERLAP_DEFAULT);
    double mean = 0;
    assert_ok(mean_neighbour(&seen, &mean));
    fill(&seen, 5);
    seen.peer->fails = true;
    assert_fails(mean_neighbour(&seen, &mean), DWF_ERROR_COMM, "has gone");
    seen.peer->fails = false;
    assert_ok(mean_neighbour(&seen, &mean));
    assert_near(mean, 5, 0);
    close_watch(&seen);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(all_sites_without_ghosts_run_while_messages_travel),
                                       TEST(input_is_sent_again_after_a_failed_exchange)};
    return RUN_TESTS(tests, argc, argv);
}
