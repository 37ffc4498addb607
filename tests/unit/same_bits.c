/* Only the instruction set may change a bit: not threads, schedules, site orders, or the state that
 * the host has put its threads in. */
#include <fenv.h>
#include <omp.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "harness/solves.h"
#include "harness/transcript.h"

/* Nine turns give each schedule with each order. A large `ls` makes the tiles small. */
static dwf_lattice_params variant(dwf_isa isa, int turn)
{
    const int threads[] = {2, 3, 7, 1};
    return (dwf_lattice_params){.isa = isa,
                                .threads = threads[turn % 4],
                                .ls = turn % 2 ? DWF_MAX_LS : 0,
                                .schedule = DWF_SCHEDULE_OUTER + turn % 3,
                                .order = DWF_ORDER_LEXICOGRAPHIC + turn / 3 % 3,
                                .prefetch = turn / 2 % 2 ? DWF_SWITCH_ON : DWF_SWITCH_OFF,
                                .streaming = turn % 5 % 2 ? DWF_SWITCH_OFF : DWF_SWITCH_ON};
}

static void check_variants(const int dims[4], dwf_action action, int turns, int iterations)
{
    const ref_operator problem = make_problem(dims, action);
    int turn = 0;
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *plain = make_rig(&problem, (dwf_lattice_params){.isa = k.isa, .threads = 1});
        const transcript *want = record(plain, k.precision, iterations);
        for (int i = 0; i < turns; i++) {
            const size_t mark = pool_mark();
            const rig *r = make_rig(&problem, variant(k.isa, turn++));
            check_same_transcript(record(r, k.precision, iterations), want);
            pool_release(mark);
        }
    }
}

DEFINE_TEST(for_any_threads_schedule_order_prefetch_and_streaming)
{
    check_variants((int[]){4, 6, 2, 6}, general_action(5), 9, 2);
}

DEFINE_TEST(for_whole_solves)
{
    check_variants((int[]){4, 2, 2, 4}, dwf_mobius(12, 1.4, 0.4, 1.5, 0.5), 2, 0);
}

DEFINE_TEST(for_orders_on_a_lattice_of_many_tiles)
{
    const ref_operator problem = make_problem((int[]){12, 14, 10, 4}, standard_action(1));
    const ref_field in = ref_fermion(problem.links.dims, 1, 2);
    const ref_field want = run_matrix(make_rig(&problem, (dwf_lattice_params){0}), DWF_SCHUR_RIGHT,
                                      DWF_NORMAL, in, DWF_SINGLE, DWF_ODD);
    for (int turn = 0; turn < 9; turn++) {
        const size_t mark = pool_mark();
        const rig *r = make_rig(&problem, variant(DWF_ISA_DEFAULT, turn));
        assert_that(
            same_bits(run_matrix(r, DWF_SCHUR_RIGHT, DWF_NORMAL, in, DWF_SINGLE, DWF_ODD), want));
        pool_release(mark);
    }
}

DEFINE_TEST(when_the_thread_count_changes_or_exceeds_the_sites)
{
    const ref_operator problem = make_problem((int[]){2, 2, 2, 2}, standard_action(8));
    const int counts[] = {1, 19, 2, 7}, original = omp_get_max_threads();
    const transcript *want = record(make_rig(&problem, (dwf_lattice_params){0}), DWF_SINGLE, 3);
    for (dwf_schedule schedule = DWF_SCHEDULE_OUTER; schedule <= DWF_SCHEDULE_EXPLICIT;
         schedule++) {
        const rig *r = make_rig(&problem, (dwf_lattice_params){.schedule = schedule});
        for (int i = 0; i < COUNT(counts); i++) {
            omp_set_num_threads(counts[i]);
            assert_that(dwf_lattice_describe(r->lattice).threads == counts[i]);
            check_same_transcript(record(r, DWF_SINGLE, 3), want);
        }
    }
    omp_set_num_threads(original);
}

/* Without nesting, the library gets fewer threads than it asks for. */
DEFINE_TEST(inside_a_parallel_region)
{
    const ref_operator problem = make_problem(standard_dims, general_action(4));
    const transcript *want = record(make_rig(&problem, (dwf_lattice_params){0}), DWF_DOUBLE, 3);
    const int original = omp_get_max_active_levels();
    for (int turn = 0; turn < 6; turn++) {
        const transcript *got = NULL;
        omp_set_max_active_levels(1 + turn / 3);
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == omp_get_num_threads() - 1)
            got = record(make_rig(&problem, variant(DWF_ISA_DEFAULT, turn % 3)), DWF_DOUBLE, 3);
        check_same_transcript(got, want);
    }
    omp_set_max_active_levels(original);
}

DEFINE_TEST(when_the_hosts_threads_share_one_hop)
{
    enum { CALLERS = 4, REPEATS = 20 };
    const ref_operator problem = make_problem(standard_dims, general_action(1));
    for (int turn = 0; turn < 6; turn++) {
        const rig *r = make_rig(&problem, variant(DWF_ISA_DEFAULT, turn));
        dwf_fermion *in[CALLERS], *out[CALLERS];
        for (int i = 0; i < CALLERS; i++) {
            in[i] = load(r->lattice, ref_fermion(standard_dims, 3 + 5 * i, i), i % 2, DWF_WHOLE);
            out[i] = make_output_like(in[i]);
        }
        int failures = 0;
#pragma omp parallel for num_threads(CALLERS) reduction(+ : failures)
        for (int i = 0; i < CALLERS; i++)
            for (int repeat = 0; repeat < (turn % 2 ? REPEATS : 1); repeat++)
                failures += dwf_hop_apply(r->hop, DWF_PLAIN, out[i], in[i]) != DWF_OK;
        assert_int_equal(failures, 0);
        assert_int_equal(dwf_lattice_counters(r->lattice).hops,
                         2 * CALLERS * (turn % 2 ? REPEATS : 1));
        for (int i = 0; i < CALLERS; i++)
            assert_that(same_bits(
                fetch(out[i]), run_matrix(r, REF_HOP, DWF_PLAIN, fetch(in[i]), i % 2, DWF_WHOLE)));
    }
}

/* The rounding direction, and on x86 the treatment of denormals. */
static unsigned floating_point_mode(void)
{
#ifdef __SSE__
    return _mm_getcsr() & ~_MM_EXCEPT_MASK;
#else
    return fegetround();
#endif
}

static void flush_denormals(void)
{
#ifdef __SSE__
    const unsigned denormals_are_zero = 0x40;
    _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | denormals_are_zero);
#endif
}

static bool has_other_mode(const dwf_progress *progress, void *mode)
{
    (void)progress;
    return floating_point_mode() != *(unsigned *)mode;
}

/* Only the master gets the unusual mode, and the input is full of denormals. */
DEFINE_TEST(whatever_the_callers_floating_point_mode_which_is_left_as_it_was)
{
    const ref_operator problem = make_problem(standard_dims, standard_action(8));
    const ref_field b = ref_fermion(standard_dims, 8, 2);
    const unsigned usual = floating_point_mode();
    fenv_t environment;
    fegetenv(&environment);
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *r = make_rig(&problem, (dwf_lattice_params){.isa = k.isa, .threads = 3});
        const ref_field tiny = ref_scale(k.precision == DWF_SINGLE ? 1e-37 : 1e-307, b);
        const solve_call call = prepare_solve(r, &systems[SYSTEM_M], b, DWF_DOUBLE);
        const dwf_fermion *in = load(r->lattice, tiny, k.precision, DWF_WHOLE);
        dwf_fermion *want = make_output_like(in), *got = make_output_like(in);
        assert_ok(dwf_operator_apply(r->op, DWF_M, DWF_PLAIN, want, in));
        assert_int_equal(floating_point_mode(), usual);

        fesetround(FE_UPWARD);
        flush_denormals();
        unsigned unusual = floating_point_mode();
        const dwf_solve_params params = {.monitor = has_other_mode, .monitor_user = &unusual};
        const dwf_status applied = dwf_operator_apply(r->op, DWF_M, DWF_PLAIN, got, in);
        const dwf_status solved = call_solver(&call, &params, NULL);
        const unsigned afterwards = floating_point_mode();
        fesetenv(&environment);
        assert_that(applied == DWF_OK && solved == DWF_OK && afterwards == unusual);
        assert_that(same_bits(fetch(got), fetch(want)));
    }
    int changed = 0;
#pragma omp parallel num_threads(3) reduction(+ : changed)
    changed += floating_point_mode() != usual;
    assert_int_equal(changed, 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(for_any_threads_schedule_order_prefetch_and_streaming),
        TEST(for_whole_solves),
        TEST(for_orders_on_a_lattice_of_many_tiles),
        TEST(when_the_thread_count_changes_or_exceeds_the_sites),
        TEST(inside_a_parallel_region),
        TEST(when_the_hosts_threads_share_one_hop),
        TEST(whatever_the_callers_floating_point_mode_which_is_left_as_it_was)};
    return RUN_TESTS(tests, argc, argv);
}
