/* Solves that do not reach their tolerance, and the monitor. On several ranks, only the last one
 * has the cause. */
#include <math.h>
#include <string.h>

#include "harness/solves.h"

/* Ranks that share a core are slow to meet, so they give each system one precision mode. */
static void for_all_solves(void (*check)(const solve_call *, dwf_solve_params))
{
    const rig *r = standard_rig(8);
    const ref_field b = ref_fermion(standard_dims, 8, 2);
    for (int i = 0; i < SYSTEMS; i++)
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED; mode <= DWF_SOLVE_SINGLE; mode++) {
            if (test_comm() && (int)mode != i % 3)
                continue;
            const size_t mark = pool_mark();
            const solve_call call = prepare_solve(r, &systems[i], b, DWF_DOUBLE);
            check(&call, (dwf_solve_params){.tolerance = mode == DWF_SOLVE_SINGLE ? 1e-4 : 1e-10,
                                            .precision = mode});
            pool_release(mark);
        }
}

static void check_limit(const solve_call *call, dwf_solve_params params)
{
    params.max_iterations = 5;
    dwf_solve_stats stats = solve(call, params);
    assert_fails(stats.status, DWF_LIMIT_REACHED, "limit");
    assert_that(stats.iterations == 5);

    /* The best x is never worse than the guess. */
    params.use_guess = true;
    params.rule = DWF_RULE_GLOBAL;
    params.max_iterations = 1;
    for (int turn = 0; turn < 4 && !call->system->shift; turn++) {
        const double before = stats.residual;
        stats = solve(call, params);
        assert_that(stats.status == DWF_LIMIT_REACHED && stats.iterations == 1);
        assert_at_most(stats.residual, before * (1 + 1e-6));
    }
}

DEFINE_TEST(the_iteration_limit_is_kept)
{
    for_all_solves(check_limit);
}

static ref_field spoilt(ref_field field, double value)
{
    const ref_field copy = ref_scale(1, field);
    *ref_at(copy, copy.sites - 1, 0) = *ref_at(copy, copy.sites - 2, 0) = value;
    return copy;
}

static void check_ends_at_once(const solve_call *call, dwf_solve_params params)
{
    const dwf_solve_stats stats = solve(call, params);
    assert_fails(stats.status, DWF_NOT_FINITE, "finite");
    assert_at_most(stats.iterations, 2);
}

static void check_not_finite(const solve_call *call, dwf_solve_params params)
{
    const rig *r = call->rig;
    const double values[] = {NAN, INFINITY};
    for (int i = 0; i < COUNT(values); i++) {
        const solve_call bad =
            prepare_solve(r, call->system, spoilt(fetch(call->b), values[i]), DWF_DOUBLE);
        check_ends_at_once(&bad, params);
        load_links(r->gauge, spoilt(r->ref.links, values[i]));
        check_ends_at_once(call, params);
        load_links(r->gauge, r->ref.links);
    }
    if (call->system->shift)
        return;
    assert_ok(dwf_fermion_scale(call->x, (dwf_complex){NAN, 0}));
    params.use_guess = true;
    check_ends_at_once(call, params);
}

/* Each turn works on the operator that the last one fed with NaN. */
static void check_not_finite_then_recovery(const solve_call *call, dwf_solve_params params)
{
    check_not_finite(call, params);
    if (call->system - systems <= SYSTEM_USER)
        assert_ok(solve(call, params).status);
}

DEFINE_TEST(nan_or_infinity_in_the_source_a_link_or_the_guess_ends_the_solve)
{
    for_all_solves(check_not_finite_then_recovery);
}

static void check_stall(const solve_call *call, dwf_solve_params params)
{
    const bool is_single = params.precision == DWF_SOLVE_SINGLE;
    const double near_plateau = is_single ? 1e-5 : 1e-13;
    params.rule = DWF_RULE_GLOBAL;
    params.tolerance = near_plateau;
    const dwf_solve_stats reachable = solve(call, params);
    assert_ok(reachable.status);
    params.tolerance = is_single ? 1e-10 : 1e-20;
    const dwf_solve_stats stats = solve(call, params);
    assert_fails(stats.status, DWF_STALLED, "stall");
    assert_at_most(stats.residual, near_plateau / 2);
    assert_at_most(stats.iterations, 4 * reachable.iterations);
}

DEFINE_TEST(an_impossible_tolerance_stalls_soon_with_the_best_x)
{
    for_all_solves(check_stall);
}

static dwf_status apply_singular(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *user)
{
    const dwf_status status = dwf_operator_apply(user, DWF_M, mode, out, in);
    return status == DWF_OK && mode == DWF_PLAIN ? dwf_fermion_zero(dwf_fermion_part(out, DWF_ODD))
                                                 : status;
}

DEFINE_TEST(a_system_without_a_solution_ends_without_a_limit)
{
    const rig *r = standard_rig(4);
    const dwf_fermion *b =
        load(r->lattice, ref_fermion(standard_dims, 4, 2), DWF_DOUBLE, DWF_WHOLE);
    for (int positive = 0; positive < 2; positive++) {
        const dwf_user_operator singular = {apply_singular, r->op, .positive = positive};
        dwf_solve_stats stats;
        assert_fails(dwf_solve_user(&singular, make_output_like(b), b, NULL, &stats), DWF_STALLED,
                     "");
        assert_that(stats.residual > 0.5 && stats.residual <= 1);
    }
}

static dwf_status apply_and_fail(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *user)
{
    (void)mode;
    int *calls_left = user;
    return (*calls_left)-- > 0 ? dwf_fermion_copy(out, in) : DWF_ERROR_IO;
}

DEFINE_TEST(a_failure_of_the_users_operator_is_passed_on)
{
    const rig *r = standard_rig(4);
    const dwf_fermion *b = load(r->lattice, ref_fermion(standard_dims, 4, 2), DWF_DOUBLE, DWF_ODD);
    const dwf_shift shift = {.shift = 0.1, .x = make_output_like(b)};
    for (int good_calls = 0; good_calls < 2; good_calls++) {
        int calls_left = good_calls;
        const dwf_user_operator failing = {apply_and_fail, &calls_left, .has_single = true};
        assert_that(dwf_solve_user(&failing, shift.x, b, NULL, NULL) == DWF_ERROR_IO);
        calls_left = good_calls;
        assert_that(dwf_solve_user_shifted(&failing, &shift, 1, b, NULL, NULL) == DWF_ERROR_IO);
    }
}

typedef struct watcher {
    int64_t calls, stop_at;
    double history[2000];
} watcher;

static bool watch(const dwf_progress *progress, void *user)
{
    watcher *w = user;
    assert_that(progress->iteration == w->calls && w->calls < COUNT(w->history));
    assert_memory_equal(progress->history, w->history, w->calls * sizeof(double));
    w->history[w->calls] = progress->history[w->calls];
    return w->calls++ == w->stop_at;
}

static void check_monitor(const solve_call *call, dwf_solve_params params)
{
    const dwf_solve_stats unwatched = solve(call, params);
    watcher w = {.stop_at = -1};
    params.monitor = is_last_rank() ? watch : NULL;
    params.monitor_user = &w;
    const dwf_solve_stats watched = solve(call, params);
    assert_ok(watched.status);
    assert_that(watched.iterations == unwatched.iterations);
    assert_that(watched.residual == unwatched.residual && watched.seconds > 0);
    if (is_last_rank()) {
        assert_that(w.calls == watched.iterations + 1);
        assert_that(w.history[0] > 0.1 && w.history[0] < 10);
        assert_at_most(w.history[watched.iterations], 10 * params.tolerance);
    }
    for (int stop_at = 0; stop_at <= 3; stop_at += 3) {
        w = (watcher){.stop_at = stop_at};
        const dwf_solve_stats stopped = solve(call, params);
        assert_fails(stopped.status, DWF_STOPPED, "monitor");
        assert_in_range(stopped.iterations, stop_at, stop_at + 1);
    }
}

DEFINE_TEST(a_monitor_sees_the_history_and_can_stop_the_solve)
{
    for_all_solves(check_monitor);
}

static void check_refusal(const solve_call *call, dwf_solve_params params)
{
    solve_call misshapen = *call;
    dwf_fermion *other = make_output(call->rig->lattice, 3, DWF_DOUBLE, call->system->parity);
    if (is_last_rank())
        misshapen.b = misshapen.source4 = other;
    assert_refused(call_solver(&misshapen, &params, NULL), "Ls");

    if (is_last_rank())
        params.tolerance *= 2;
    if (dwf_comm_size(test_comm()) > 1)
        assert_refused(call_solver(call, &params, NULL), "differ");
    if (is_last_rank())
        params.tolerance = -1;
    assert_refused(call_solver(call, &params, NULL), "tolerance");
}

DEFINE_TEST(a_bad_argument_on_one_rank_is_refused_on_all)
{
    for_all_solves(check_refusal);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_iteration_limit_is_kept),
        TEST(nan_or_infinity_in_the_source_a_link_or_the_guess_ends_the_solve),
        TEST(an_impossible_tolerance_stalls_soon_with_the_best_x),
        TEST(a_system_without_a_solution_ends_without_a_limit),
        TEST(a_failure_of_the_users_operator_is_passed_on),
        TEST(a_monitor_sees_the_history_and_can_stop_the_solve),
        TEST(a_bad_argument_on_one_rank_is_refused_on_all)};
    return RUN_TESTS(tests, argc, argv);
}
