#include "harness/solves.h"

#include <math.h>

const linear_system systems[SYSTEMS] = {
    [SYSTEM_M] = {SOLVE_M, DWF_M, DWF_PLAIN, .parity = DWF_WHOLE},
    [SYSTEM_PHYSICAL] = {SOLVE_PHYSICAL, DWF_M, DWF_PLAIN, .parity = DWF_WHOLE},
    [SYSTEM_NORMAL] = {SOLVE_NORMAL, DWF_SCHUR_BALANCED, DWF_NORMAL, .parity = DWF_ODD},
    [SYSTEM_SHIFTED] = {SOLVE_NORMAL, DWF_SCHUR_ASYM, DWF_NORMAL, DWF_ODD, .shift = 0.01},
    [SYSTEM_USER] = {SOLVE_USER, DWF_SCHUR_LEFT, DWF_PLAIN, DWF_EVEN, .has_single = true},
    [SYSTEM_SCHUR] = {SOLVE_SCHUR, DWF_SCHUR_ASYM, DWF_PLAIN, .parity = DWF_ODD},
    {SOLVE_SCHUR, DWF_SCHUR_LEFT, DWF_PLAIN, .parity = DWF_ODD},
    {SOLVE_SCHUR, DWF_SCHUR_RIGHT, DWF_PLAIN, .parity = DWF_EVEN},
    {SOLVE_SCHUR, DWF_SCHUR_BALANCED, DWF_PLAIN, .parity = DWF_EVEN},
    {SOLVE_NORMAL, DWF_SCHUR_RIGHT, DWF_NORMAL, .parity = DWF_ODD},
    {SOLVE_NORMAL, DWF_SCHUR_BALANCED, DWF_NORMAL, DWF_EVEN, .shift = 0.005},
    {SOLVE_NORMAL, DWF_SCHUR_ASYM, DWF_NORMAL, .parity = DWF_EVEN},
    {SOLVE_NORMAL, DWF_SCHUR_LEFT, DWF_NORMAL, .parity = DWF_EVEN},
    {SOLVE_NORMAL, DWF_SCHUR_RIGHT, DWF_NORMAL, DWF_EVEN, .shift = 0.001},
    {SOLVE_USER, DWF_M, DWF_PLAIN, .parity = DWF_WHOLE},
    {SOLVE_USER, DWF_SCHUR_RIGHT, DWF_NORMAL, DWF_ODD, .positive = true, .has_single = true},
    {SOLVE_USER, DWF_SCHUR_RIGHT, DWF_NORMAL, DWF_ODD, .shift = 0.02, .positive = true},
    {SOLVE_USER, DWF_SCHUR_LEFT, DWF_NORMAL, DWF_ODD, .shift = 0.02, .has_single = true}};

solve_call prepare_solve(const rig *r, const linear_system *system, ref_field b,
                         dwf_precision fields)
{
    solve_call call = {.rig = r, .system = system};
    call.b = load(r->lattice, b, fields, system->parity);
    call.x = make_output_like(call.b);
    if (system->entry == SOLVE_PHYSICAL) {
        call.source4 = load(r->lattice, ref_column(b, 0), fields, DWF_WHOLE);
        call.solution4 = make_output_like(call.source4);
    }
    return call;
}

static dwf_status apply_user(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *user)
{
    const solve_call *call = user;
    const linear_system *system = call->system;
    assert_that(mode == DWF_PLAIN || (mode == DWF_ADJOINT && !system->positive));
    assert_that(system->has_single || dwf_fermion_describe(in).precision == DWF_DOUBLE);
    return apply_matrix(call->rig, system->matrix, system->positive ? DWF_NORMAL : mode, out, in);
}

static dwf_user_operator user_operator(const solve_call *call)
{
    return (dwf_user_operator){.apply = apply_user,
                               .user = (void *)call,
                               .positive = call->system->positive,
                               .has_single = call->system->has_single};
}

dwf_status call_shifted_solver(const solve_call *call, const dwf_shift *shifts, int count,
                               const dwf_solve_params *params, dwf_solve_stats *stats)
{
    const dwf_user_operator user = user_operator(call);
    if (call->system->entry == SOLVE_USER)
        return dwf_solve_user_shifted(&user, shifts, count, call->b, params, stats);
    return dwf_solve_shifted(call->rig->op, call->system->matrix, shifts, count, call->b, params,
                             stats);
}

dwf_status call_solver(const solve_call *call, const dwf_solve_params *params,
                       dwf_solve_stats *stats)
{
    const dwf_shift shift = {.shift = call->system->shift, .x = call->x};
    if (shift.shift)
        return call_shifted_solver(call, &shift, 1, params, stats);
    dwf_operator *op = call->rig->op;
    const dwf_matrix form = call->system->matrix;
    const dwf_user_operator user = user_operator(call);
    switch (call->system->entry) {
    case SOLVE_M: return dwf_solve(op, call->x, call->b, params, stats);
    case SOLVE_SCHUR: return dwf_solve_schur(op, form, call->x, call->b, params, stats);
    case SOLVE_NORMAL: return dwf_solve_normal(op, form, call->x, call->b, params, stats);
    case SOLVE_PHYSICAL:
        return dwf_solve_physical(op, call->solution4, call->x, call->source4, params, stats);
    case SOLVE_USER: break;
    }
    return dwf_solve_user(&user, call->x, call->b, params, stats);
}

static ref_field right_hand_side(const solve_call *call)
{
    return call->source4 ? ref_import_physical(&call->rig->ref, fetch(call->source4))
                         : fetch(call->b);
}

ref_field reference_residual(const solve_call *call, ref_field x, double shift)
{
    const ref_field product =
        ref_apply(&call->rig->ref, call->system->matrix, call->system->mode, x);
    return ref_axpy(ref_axpy(right_hand_side(call), -1, product), -shift, x);
}

/* Two ways of rounding b - A x differ by this much of b. */
static const double residual_noise = 3e-15;

void check_residual(const solve_call *call, ref_field residual, const dwf_solve_stats *stats,
                    double tolerance)
{
    const double source = ref_norm(right_hand_side(call));
    const double truth = source == 0 ? ref_norm(residual) : ref_norm(residual) / source;
    assert_near(stats->residual, truth, 1e-3 * truth + residual_noise);
    if (stats->status == DWF_OK)
        assert_at_most(stats->residual, tolerance);
}

static void check_slices(ref_field residual, ref_field x, const dwf_solve_stats *stats,
                         double tolerance)
{
    double worst = 0;
    for (int t = 0; t < x.dims[3]; t++)
        worst = fmax(worst, ref_norm(ref_time_slice(residual, t)) / ref_norm(ref_time_slice(x, t)));
    if (isfinite(worst))
        assert_near(stats->slice_residual, worst, 1e-3 * worst + 10 * residual_noise);
    if (stats->status == DWF_OK)
        assert_at_most(stats->slice_residual, tolerance);
}

dwf_solve_stats solve(const solve_call *call, dwf_solve_params params)
{
    const size_t mark = pool_mark();
    const linear_system *system = call->system;
    dwf_solve_stats stats = {0};
    const dwf_status status = call_solver(call, &params, &stats);
    note(ON_CALL, "system %d, fields %d, solve precision %d: %ld iterations, residual %g: %s",
         (int)(system - systems), dwf_fermion_describe(call->x).precision, params.precision,
         (long)stats.iterations, stats.residual, status ? dwf_error_message() : "success");
    assert_that(status == stats.status && (status == DWF_OK || status >= DWF_LIMIT_REACHED));
    const double outcome[] = {status, stats.iterations, stats.residual, stats.slice_residual};
    assert_that(
        same_on_all_ranks(dwf_lattice_describe(call->rig->lattice).comm, outcome, sizeof outcome));
    if (status != DWF_NOT_FINITE) {
        const double tolerance = params.tolerance ? params.tolerance : 1e-8;
        const ref_field x = fetch(call->x), residual = reference_residual(call, x, system->shift);
        check_residual(call, residual, &stats, tolerance);
        if (params.rule == DWF_RULE_TIME_SLICES || (!params.rule && call->solution4))
            check_slices(residual, x, &stats, tolerance);
        else
            assert_that(stats.slice_residual == 0);
        if (call->solution4)
            assert_close(fetch(call->solution4), ref_export_physical(x), 0);
    }
    pool_release(mark);
    return stats;
}
