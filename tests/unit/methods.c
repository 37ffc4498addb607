/* Any method on any operator. harness/solves.c checks each residual against the reference. */
#include "harness/methods.h"

#include "harness/solves.h"

static const int *const dims = standard_dims;

/* With m5 < 0 the spectrum lies to the right of 0, so every method converges. */
static const rig *easy_rig(void)
{
    dwf_action action = general_action(3);
    action.m5 = -1;
    const ref_operator problem = make_problem(dims, action);
    return make_rig(&problem, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
}

static solve_call easy_solve(int system)
{
    return prepare_solve(easy_rig(), &systems[system], ref_fermion(dims, 3, 2), DWF_DOUBLE);
}

DEFINE_TEST(every_method_solves_every_system)
{
    for (int i = 0; i < SYSTEMS; i++) {
        const solve_call call = easy_solve(i);
        const bool is_whole = systems[i].parity == DWF_WHOLE;
        for (dwf_solve_params params = {0}; !systems[i].shift && next_method(&params);)
            if (is_whole || !params.no_preconditioner)
                assert_ok(solve(&call, params).status);
        pool_release(0);
    }
}

static int64_t iterations_of(const solve_call *call, dwf_solve_params params)
{
    params.precision = DWF_SOLVE_DOUBLE;
    const dwf_solve_stats stats = solve(call, params);
    assert_ok(stats.status);
    return stats.iterations;
}

/* The driver would hide a wrong recurrence behind its restarts, but for the count. */
DEFINE_TEST(methods_that_are_equal_in_exact_arithmetic_take_as_long)
{
    const solve_call call =
        prepare_solve(standard_rig(4), &systems[SYSTEM_M], ref_fermion(dims, 4, 2), DWF_DOUBLE);
    const int64_t smoothed = iterations_of(&call, (dwf_solve_params){0});
    const dwf_method methods[] = {DWF_METHOD_CGNE, DWF_METHOD_CGNR, DWF_METHOD_CR, DWF_METHOD_GCR};
    for (int i = 0; i < COUNT(methods); i++) {
        const dwf_solve_params params = {
            .method = methods[i], .restart = DWF_MAX_RESTART, .normal_equations = true};
        assert_in_range(iterations_of(&call, params), smoothed * 9 / 10, smoothed + 3);
    }
    /* It applies A A^+ twice in an iteration. */
    const dwf_solve_params twice = {.method = DWF_METHOD_BICGSTAB, .normal_equations = true};
    assert_in_range(iterations_of(&call, twice), smoothed * 4 / 10, smoothed);
    const dwf_solve_params short_gcr = {
        .method = DWF_METHOD_GCR, .restart = 2, .normal_equations = true};
    assert_that(iterations_of(&call, short_gcr) > smoothed * 3 / 2);
    assert_that(iterations_of(&call, (dwf_solve_params){.no_preconditioner = true}) >
                smoothed * 3 / 2);
}

static bool stop_at_two(const dwf_progress *progress, void *user)
{
    (void)user;
    return progress->iteration == 2;
}

DEFINE_TEST(every_method_ends_when_it_must)
{
    const solve_call call = easy_solve(SYSTEM_M);
    for (dwf_solve_params params = {0}; next_method(&params);) {
        const int64_t needed = solve(&call, params).iterations;
        dwf_solve_params changed = params;
        changed.max_iterations = 2;
        dwf_solve_stats stats = solve(&call, changed);
        assert_that(stats.status == DWF_LIMIT_REACHED && stats.iterations == 2);

        changed = params;
        changed.monitor = is_last_rank() ? stop_at_two : NULL;
        stats = solve(&call, changed);
        assert_that(stats.status == DWF_STOPPED && stats.iterations == 2 && stats.residual < 1);

        changed = params;
        changed.tolerance = 1e-20;
        stats = solve(&call, changed);
        assert_that(stats.status == DWF_STALLED && stats.iterations <= 6 * needed);
        assert_at_most(stats.residual, params.tolerance / 10);
    }
}

DEFINE_TEST(bicgstab_and_gcr_say_soon_that_they_fail_on_a_domain_wall_operator)
{
    const solve_call call =
        prepare_solve(standard_rig(8), &systems[SYSTEM_M], ref_fermion(dims, 8, 2), DWF_DOUBLE);
    dwf_solve_params params = {.method = DWF_METHOD_BICGSTAB, .no_preconditioner = true};
    dwf_solve_stats stats = solve(&call, params);
    assert_fails(stats.status, DWF_STALLED, "BiCGStab fails");
    assert_that(stats.iterations < 500 && stats.residual <= 1);
    params.method = DWF_METHOD_GCR;
    params.restart = 2;
    stats = solve(&call, params);
    assert_fails(stats.status, DWF_STALLED, "GCR fails");
    assert_that(stats.iterations < 500 && stats.residual <= 1);
}

static dwf_status apply_m(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *op)
{
    return dwf_operator_apply(op, DWF_M, mode, out, in);
}

static dwf_status apply_plain_m(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *op)
{
    assert_that(mode == DWF_PLAIN);
    return apply_m(mode, out, in, op);
}

static dwf_status apply_block(dwf_matrix block, dwf_mode mode, dwf_fermion *out,
                              const dwf_fermion *in, void *op)
{
    return dwf_operator_apply(op, block, mode, out, in);
}

static dwf_status apply_wrong_block(dwf_matrix block, dwf_mode mode, dwf_fermion *out,
                                    const dwf_fermion *in, void *op)
{
    return apply_block(block == DWF_DIAG_INVERSE ? DWF_DIAG : block, mode, out, in, op);
}

/* The operator is the M of the call. */
static dwf_solve_stats solve_user(const solve_call *call, const dwf_user_operator *op,
                                  dwf_solve_params params)
{
    const size_t mark = pool_mark();
    dwf_solve_stats stats;
    const dwf_status status = dwf_solve_user(op, call->x, call->b, &params, &stats);
    assert_int_equal(status, stats.status);
    check_residual(call, reference_residual(call, fetch(call->x), 0), &stats, params.tolerance);
    pool_release(mark);
    return stats;
}

DEFINE_TEST(a_users_blocks_give_the_schur_preconditioner)
{
    const solve_call call = easy_solve(SYSTEM_M);
    dwf_user_operator op = {apply_m, call.rig->op, .has_single = true, .apply_block = apply_block};
    int64_t preconditioned = 0;
    for (dwf_solve_params params = {0}; next_method(&params);) {
        const dwf_solve_stats stats = solve_user(&call, &op, params);
        assert_ok(stats.status);
        assert_that(!params.no_preconditioner || stats.iterations > preconditioned);
        preconditioned = stats.iterations;
    }
    op.apply_block = apply_wrong_block;
    assert_int_equal(solve_user(&call, &op, (dwf_solve_params){.tolerance = 1e-8}).status,
                     DWF_STALLED);
}

DEFINE_TEST(an_operator_needs_no_adjoint)
{
    const solve_call call = easy_solve(SYSTEM_M);
    const dwf_user_operator op = {apply_plain_m, call.rig->op, .no_adjoint = true};
    for (dwf_solve_params params = {0}; next_method(&params);)
        if (params.method == DWF_METHOD_DEFAULT || params.method == DWF_METHOD_BICGSTAB ||
            params.method == DWF_METHOD_GCR)
            assert_ok(solve_user(&call, &op, params).status);
        else
            assert_refused(dwf_solve_user(&op, call.x, call.b, &params, NULL), "adjoint");
    assert_refused(dwf_solve_user_shifted(&op, &(dwf_shift){1, 0, call.x}, 1, call.b, NULL, NULL),
                   "adjoint");
}

/* 2 on even sites and -3 on odd ones. */
static dwf_status apply_indefinite(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in,
                                   void *user)
{
    (void)user;
    assert_that(mode == DWF_PLAIN);
    assert_ok(dwf_fermion_copy(out, in));
    assert_ok(dwf_fermion_scale(dwf_fermion_part(out, DWF_EVEN), (dwf_complex){2, 0}));
    return dwf_fermion_scale(dwf_fermion_part(out, DWF_ODD), (dwf_complex){-3, 0});
}

DEFINE_TEST(two_eigenvalues_of_either_sign_take_two_iterations)
{
    const solve_call call = easy_solve(SYSTEM_M);
    const dwf_user_operator op = {apply_indefinite, .hermitian = true};
    const ref_field b = fetch(call.b);
    const ref_field want =
        ref_axpy(ref_scale(0.5, ref_restrict(b, DWF_EVEN)), -1.0 / 3, ref_restrict(b, DWF_ODD));
    dwf_solve_params params = {.method = DWF_METHOD_CG};
    assert_refused(dwf_solve_user(&op, call.x, call.b, &params, NULL), "positive");
    for (params.method = DWF_METHOD_CGNE; params.method <= DWF_METHOD_GCR; params.method++) {
        dwf_solve_stats stats;
        assert_ok(dwf_solve_user(&op, call.x, call.b, &params, &stats));
        assert_int_equal(stats.iterations, 2);
        assert_close(fetch(call.x), want, 1e-12);
    }
}

DEFINE_TEST(what_cannot_work_is_refused)
{
    const solve_call m = easy_solve(SYSTEM_M), shifted = easy_solve(SYSTEM_SHIFTED);
    const struct {
        const solve_call *call;
        dwf_solve_params params;
        const char *words;
    } cases[] = {{&m, {.method = DWF_METHOD_CG}, "CG needs a positive"},
                 {&m, {.method = DWF_METHOD_CR}, "CR needs a Hermitian"},
                 {&m, {.method = DWF_METHOD_CR, .no_preconditioner = true}, "Hermitian"},
                 {&m, {.method = DWF_METHOD_GCR + 1}, "no dwf_method"},
                 {&m, {.restart = -1}, "restart"},
                 {&m, {.restart = DWF_MAX_RESTART + 1}, "restart"},
                 {&shifted, {.method = DWF_METHOD_CR}, "multi-shift"}};
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(call_solver(cases[i].call, &cases[i].params, NULL), cases[i].words);
    const dwf_solve_params mine = {.method = is_last_rank() ? DWF_METHOD_GCR : DWF_METHOD_CGNR};
    if (dwf_comm_size(test_comm()) > 1)
        assert_refused(call_solver(&m, &mine, NULL), "differ");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(every_method_solves_every_system),
        TEST(methods_that_are_equal_in_exact_arithmetic_take_as_long),
        TEST(every_method_ends_when_it_must),
        TEST(bicgstab_and_gcr_say_soon_that_they_fail_on_a_domain_wall_operator),
        TEST(a_users_blocks_give_the_schur_preconditioner),
        TEST(an_operator_needs_no_adjoint),
        TEST(two_eigenvalues_of_either_sign_take_two_iterations),
        TEST(what_cannot_work_is_refused)};
    return RUN_TESTS(tests, argc, argv);
}
