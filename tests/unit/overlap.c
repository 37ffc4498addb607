/* Messages are driven all through the bulk. Nothing here depends on how fast the machine is. */
#include <math.h>
#include <omp.h>
#include <sched.h>

#include "harness/mock_peer.h"
#include "harness/rig.h"
#include "threading/team.h"

enum { SLICES = 4, ITEMS = 1001, POLL_ITEMS = 10, PHASES = 3 };

/* Only a fault makes a thread wait this long: it turns a hang into a failure. */
enum { PATIENCE_SECONDS = 60 };

/* What the threads of one job saw. */
typedef struct observer {
    mock_peer *peer;
    atomic_int visits[PHASES][ITEMS];
    atomic_int out_of_turn;   /* packing after the start, or the boundary before the arrival */
    atomic_int during_flight; /* items of the bulk */
    atomic_int left_undriven; /* times that a worker waited in vain for the master */
    int by_master, longest_unpolled,
        unpolled; /* the master's items of the bulk during the flight */
    long polls_seen;
} observer;

static void visit(observer *seen, int phase, int64_t begin, int64_t end, bool in_turn)
{
    seen->out_of_turn += !in_turn;
    for (int64_t i = begin; i < end; i++)
        seen->visits[phase][i]++;
}

static void pack(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    observer *seen = (observer *)context;
    visit(seen, 0, begin, end, !seen->peer->in_flight && !seen->peer->arrivals);
}

/* A worker holds its items until the master is seen to drive the messages: by one more poll, or by
 * waiting for them. */
static void await_master(observer *seen)
{
    const long polls = seen->peer->polls;
    const double deadline = omp_get_wtime() + PATIENCE_SECONDS;
    while (!seen->peer->waits && seen->peer->polls == polls && !seen->left_undriven) {
        seen->left_undriven += omp_get_wtime() > deadline;
        sched_yield();
    }
}

/* The messages arrive only when no bulk is left that another thread might do meanwhile. */
static void await_bulk(void *context)
{
    const observer *seen = context;
    const double deadline = omp_get_wtime() + PATIENCE_SECONDS;
    while (seen->during_flight < ITEMS && omp_get_wtime() < deadline)
        sched_yield();
}

static void bulk(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    observer *seen = (observer *)context;
    visit(seen, 1, begin, end, true);
    if (seen->peer->arrivals)
        return;
    seen->during_flight += end - begin;
    if (omp_get_thread_num() != 0) {
        await_master(seen);
        return;
    }
    seen->by_master += end - begin;
    seen->unpolled = end - begin + (seen->peer->polls == seen->polls_seen ? seen->unpolled : 0);
    seen->polls_seen = seen->peer->polls;
    if (seen->unpolled > seen->longest_unpolled)
        seen->longest_unpolled = seen->unpolled;
}

static void boundary(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    observer *seen = (observer *)context;
    visit(seen, 2, begin, end, seen->peer->arrivals == 1);
}

static const observer *observe(const dwf_team *team)
{
    static const int64_t starts[SLICES + 1] = {0, 400, 400, 700, ITEMS};
    const dwf_range range = {0, ITEMS, starts, SLICES};
    observer *seen = pool_allocate(1, sizeof *seen);
    seen->peer = make_mock_peer();
    seen->peer->message_seconds = INFINITY;
    seen->peer->on_wait = team->overlap == DWF_OVERLAP_NONE ? NULL : await_bulk;
    seen->peer->context = seen;
    dwf_exchange exchange;
    assert_ok(dwf_exchange_create(&exchange, &seen->peer->comm, &(dwf_peer){1, 1, 1}, 1, 64));
    const dwf_job job = {seen,      {pack, range},           {bulk, range}, {boundary, range},
                         &exchange, .poll_items = POLL_ITEMS};
    assert_ok(dwf_team_run(team, &job, NULL));
    dwf_exchange_destroy(&exchange);
    return seen;
}

static void check_team(const dwf_team *team)
{
    note(ON_CASE, "%d threads, schedule %d, overlap %d", team->threads, team->schedule,
         team->overlap);
    const observer *seen = observe(team);
    for (int phase = 0; phase < PHASES; phase++)
        for (int i = 0; i < ITEMS; i++)
            assert_that(seen->visits[phase][i] == 1);
    assert_that(!seen->out_of_turn && !seen->left_undriven && !seen->peer->calls_off_master);
    assert_at_most(seen->longest_unpolled, POLL_ITEMS);
    if (team->overlap == DWF_OVERLAP_NONE)
        assert_that(seen->during_flight == 0 && seen->peer->polls == 0);
    else
        assert_that(seen->during_flight == ITEMS);
    assert_that((seen->by_master > 0) ==
                (team->overlap == DWF_OVERLAP_JOINED ||
                 (team->overlap == DWF_OVERLAP_DEDICATED && team->threads == 1)));
}

DEFINE_TEST(the_master_drives_the_messages_with_bounded_work_in_between)
{
    for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++)
        for (dwf_schedule schedule = DWF_SCHEDULE_OUTER; schedule <= DWF_SCHEDULE_EXPLICIT;
             schedule++)
            for (int threads = 1; threads <= 3; threads++)
                check_team(&(dwf_team){threads, schedule, overlap});
}

/* Two copies of a field, one after the other in t. */
static ref_field doubled(ref_field field)
{
    const int *dims = field.dims;
    const ref_field out =
        ref_zero((int[]){dims[0], dims[1], dims[2], 2 * dims[3]}, field.slices, field.width);
    for (int64_t i = 0; i < out.count; i++)
        out.values[i] = field.values[i % field.count];
    return out;
}

static const int block[] = {4, 8, 8, 8};

static rig *rig_with_peer(mock_peer *peer, const ref_operator *problem, dwf_lattice_params params)
{
    params.comm = &peer->comm;
    return make_rig(&(ref_operator){doubled(problem->links), problem->action}, params);
}

/* 1320 flops each: a fraction of a millisecond even without vectors. */
enum { MOST_5D_SITES_BETWEEN_POLLS = 2048 };

DEFINE_TEST(hops_and_fused_operators_poll_through_their_bulk)
{
    enum { LS = 16 };
    ref_operator problem = make_problem(block, standard_action(LS));
    problem.action.boundary = dwf_boundary_periodic();
    const ref_field in = ref_fermion(block, LS, 2), both = doubled(in);
    const int64_t bulk_sites = in.sites / block[3] * (block[3] - 2) / 2 * LS;
    const rig *alone = make_rig(&problem, (dwf_lattice_params){0});
    const dwf_matrix matrices[] = {REF_HOP, DWF_SCHUR_RIGHT};
    for (int i = 0; i < COUNT(matrices); i++) {
        const ref_field want = run_matrix(alone, matrices[i], DWF_PLAIN, in, DWF_SINGLE, DWF_ODD);
        for (int turn = 0; turn < 9; turn++) {
            const size_t mark = pool_mark();
            const dwf_lattice_params params = {.threads = 1,
                                               .schedule = DWF_SCHEDULE_OUTER + turn % 3,
                                               .overlap = DWF_OVERLAP_JOINED + turn / 3};
            mock_peer *peer = make_mock_peer();
            peer->message_seconds = INFINITY;
            peer->poisons = true;
            const rig *r = rig_with_peer(peer, &problem, params);
            const ref_field got = run_matrix(r, matrices[i], DWF_PLAIN, both, DWF_SINGLE, DWF_ODD);
            assert_memory_equal(got.values + want.count, want.values,
                                want.count * sizeof *want.values);
            const int64_t hops = dwf_lattice_counters(r->lattice).hops;
            if (params.overlap == DWF_OVERLAP_NONE)
                assert_that(peer->polls == 0);
            else
                assert_that(peer->polls >= hops * bulk_sites / MOST_5D_SITES_BETWEEN_POLLS);
            pool_release(mark);
        }
    }
}

DEFINE_TEST(a_failed_message_is_reported)
{
    const ref_operator problem = make_problem(standard_dims, standard_action(2));
    for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++) {
        mock_peer *peer = make_mock_peer();
        const rig *r =
            rig_with_peer(peer, &problem, (dwf_lattice_params){.threads = 2, .overlap = overlap});
        const dwf_fermion *b =
            load(r->lattice, ref_fermion(r->ref.links.dims, 2, 2), DWF_DOUBLE, DWF_WHOLE);
        dwf_fermion *x = make_output_like(b);
        for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix += REF_HOP) {
            peer->fails = false;
            assert_ok(apply_matrix(r, matrix, DWF_PLAIN, x, b));
            peer->fails = true;
            assert_fails(apply_matrix(r, matrix, DWF_PLAIN, x, b), DWF_ERROR_COMM, "has gone");
        }
        assert_fails(dwf_solve(r->op, x, b, NULL, NULL), DWF_ERROR_COMM, "has gone");
    }
}

DEFINE_TEST(a_message_of_2_gib_is_refused)
{
    const int64_t too_many = INT64_C(1) << 31;
    char buffer[1];
    dwf_comm *comm = &make_mock_peer()->comm;
    const dwf_message most = {1, buffer, too_many - 1}, more = {1, buffer, too_many};
    dwf_channel *channel;
    assert_fails(dwf_channel_create(comm, &channel, &more, 1, &most, 1), DWF_ERROR_UNSUPPORTED,
                 "2 GiB");
    assert_fails(dwf_channel_create(comm, &channel, &most, 1, &more, 1), DWF_ERROR_UNSUPPORTED,
                 "2 GiB");
    assert_that(message_names(too_many));
    assert_ok(dwf_channel_create(comm, &channel, &most, 1, &most, 1));
    comm->transport->close(channel);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_master_drives_the_messages_with_bounded_work_in_between),
        TEST(hops_and_fused_operators_poll_through_their_bulk), TEST(a_failed_message_is_reported),
        TEST(a_message_of_2_gib_is_refused)};
    return RUN_TESTS(tests, argc, argv);
}
