/* Times how much of the messages' flight the bulk hides. It is no CTest test: it asserts nothing
 * about the times, and needs an idle machine. See docs/testing.md. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "harness/mock_peer.h"
#include "harness/rig.h"

enum { EXTENT = 16, LS = 16, ROUNDS = 41 };

static const char *const schedules[] = {"", "outer", "collapsed", "explicit"};
static const char *const overlaps[] = {"", "joined", "dedicated", "none"};

typedef struct subject {
    const rig *rig;
    dwf_fermion *field;
    double total[ROUNDS], wait[ROUNDS], bulk[ROUNDS];
} subject;

/* Each rank has EXTENT^4 sites. The values of links and fields do not change the time. */
static subject *make_subject(dwf_comm *comm, dwf_schedule schedule, dwf_overlap overlap)
{
    const int size = dwf_comm_size(comm), dims[] = {EXTENT, EXTENT, EXTENT, EXTENT * size};
    const dwf_lattice_params params = {
        .comm = comm, .ranks = {1, 1, 1, size}, .ls = LS, .schedule = schedule, .overlap = overlap};
    subject *s = pool_allocate(1, sizeof *s);
    s->rig = make_rig(&(ref_operator){ref_zero(dims, 4, REF_LINK), standard_action(LS)}, params);
    s->field = make_output(s->rig->lattice, LS, DWF_SINGLE, DWF_WHOLE);
    assert_ok(dwf_fermion_zero(s->field));
    return s;
}

static void time_hop(subject *s, int round)
{
    dwf_lattice *lattice = s->rig->lattice;
    assert_ok(dwf_comm_barrier(dwf_lattice_describe(lattice).comm));
    dwf_lattice_reset_counters(lattice);
    const double start = omp_get_wtime();
    assert_ok(dwf_hop_apply(s->rig->hop, DWF_PLAIN, dwf_fermion_part(s->field, DWF_EVEN),
                            dwf_fermion_part(s->field, DWF_ODD)));
    s->total[round] = omp_get_wtime() - start;
    s->wait[round] = dwf_lattice_counters(lattice).wait_seconds;
    s->bulk[round] = dwf_lattice_counters(lattice).bulk_seconds;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts its argument. */
static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

/* Each round times a hop whose messages take no time, and then one whose messages take half of
 * that hop's bulk. What the second is not slower by was hidden. */
static void show_mock(dwf_schedule schedule, dwf_overlap overlap)
{
    mock_peer *peer = make_mock_peer();
    subject *instant = make_subject(&peer->comm, schedule, overlap), delayed = *instant;
    double flight[ROUNDS], by_total[ROUNDS], by_wait[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        peer->message_seconds = 0;
        time_hop(instant, round);
        flight[round] = peer->message_seconds = instant->bulk[round] / 2;
        time_hop(&delayed, round);
        by_total[round] = 1 - (delayed.total[round] - instant->total[round]) / flight[round];
        by_wait[round] = 1 - (delayed.wait[round] - instant->wait[round]) / flight[round];
    }
    printf("%-10s %-10s %8.3f %11.3f %14.0f%% %13.0f%%\n", schedules[schedule], overlaps[overlap],
           1e3 * median(instant->bulk), 1e3 * median(flight), 100 * median(by_total),
           100 * median(by_wait));
}

static void show_mocks(dwf_schedule schedule)
{
    for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++) {
        show_mock(schedule, overlap);
        pool_release(0);
    }
}

/* The three modes take turns, and the wait without overlap is the messages' time. */
static void show_real(dwf_schedule schedule)
{
    subject *modes[DWF_OVERLAP_NONE + 1];
    for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++)
        modes[overlap] = make_subject(test_comm(), schedule, overlap);
    for (int round = 0; round < ROUNDS; round++)
        for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++)
            time_hop(modes[overlap], round);
    const double flight = median(modes[DWF_OVERLAP_NONE]->wait);
    for (dwf_overlap overlap = DWF_OVERLAP_JOINED; overlap <= DWF_OVERLAP_NONE; overlap++) {
        subject *s = modes[overlap];
        printf("%-10s %-10s %8.3f %8.3f %8.3f %12.0f%%\n", schedules[schedule], overlaps[overlap],
               1e3 * median(s->total), 1e3 * median(s->bulk), 1e3 * median(s->wait),
               100 * (1 - median(s->wait) / flight));
    }
    pool_release(0);
}

DEFINE_TEST(show_overlap)
{
    printf("%d^4 sites a rank, Ls %d, single precision, %d threads a rank; medians of %d rounds\n",
           EXTENT, LS, omp_get_max_threads(), ROUNDS);
    puts(test_comm() ? "schedule   overlap      hop/ms  bulk/ms  wait/ms  wait removed"
                     : "schedule   overlap     bulk/ms messages/ms hidden (total)  hidden (wait)");
    for (dwf_schedule schedule = DWF_SCHEDULE_OUTER; schedule <= DWF_SCHEDULE_EXPLICIT; schedule++)
        (test_comm() ? show_real : show_mocks)(schedule);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(show_overlap)};
    return RUN_TESTS(tests, argc, argv);
}
