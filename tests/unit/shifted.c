/* Multi-shift solves: each shift has its own tolerance, status and true residual. */
#include <math.h>

#include "harness/solves.h"

/* Returns the stats of each shift, after checking them against the reference. */
static const dwf_solve_stats *solve_shifts(const solve_call *call, dwf_shift *shifts, int count,
                                           dwf_solve_params params)
{
    dwf_solve_stats *stats = pool_allocate(count, sizeof *stats);
    for (int i = 0; i < count; i++)
        shifts[i].x = make_output_like(call->b);
    const dwf_status status = call_shifted_solver(call, shifts, count, &params, stats);
    dwf_status first_failure = DWF_OK;
    for (int i = count - 1; i >= 0; i--) {
        note(ON_CALL, "system %d, solve precision %d, shift %g: %s, residual %g",
             (int)(call->system - systems), params.precision, shifts[i].shift,
             dwf_status_name(stats[i].status), stats[i].residual);
        check_residual(call, reference_residual(call, fetch(shifts[i].x), shifts[i].shift),
                       &stats[i], shifts[i].tolerance ? shifts[i].tolerance : params.tolerance);
        first_failure = stats[i].status ? stats[i].status : first_failure;
    }
    assert_fails(status, first_failure, "");
    return stats;
}

static void for_all_shifted(void (*check)(const solve_call *, dwf_solve_params))
{
    const rig *r = standard_rig(8);
    const ref_field b = ref_fermion(standard_dims, 8, 2);
    for (int i = 0; i < SYSTEMS; i++)
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED;
             mode <= DWF_SOLVE_DOUBLE && systems[i].shift; mode++) {
            const size_t mark = pool_mark();
            const solve_call call = prepare_solve(r, &systems[i], b, DWF_DOUBLE);
            check(&call, (dwf_solve_params){.tolerance = 1e-10, .precision = mode});
            pool_release(mark);
        }
}

static void check_tolerances(const solve_call *call, dwf_solve_params params)
{
    dwf_shift shifts[] = {{0.1, 1e-12, NULL}, {1e3, 1e-13, NULL},  {1e-6, 1e-4, NULL},
                          {10, 0, NULL},      {1e-3, 1e-11, NULL}, {0.1, 1e-6, NULL},
                          {0, 1e-7, NULL},    {1e12, 0, NULL}};
    const dwf_solve_stats *stats = solve_shifts(call, shifts, COUNT(shifts), params);
    for (int i = 0; i < COUNT(shifts); i++)
        assert_ok(stats[i].status);
}

DEFINE_TEST(unsorted_and_repeated_shifts_meet_their_own_tolerances)
{
    for_all_shifted(check_tolerances);
}

/* The repeat is finished alone, in the room that was made for both. */
static void check_zeros(const solve_call *call, dwf_solve_params params)
{
    dwf_shift shifts[] = {{0, 1e-12, NULL}, {0, 1e-12, NULL}};
    const dwf_solve_stats *stats = solve_shifts(call, shifts, COUNT(shifts), params);
    assert_that(!stats[0].status && !stats[1].status);
}

DEFINE_TEST(a_shift_of_zero_may_be_repeated)
{
    for_all_shifted(check_zeros);
}

static void check_failures(const solve_call *call, dwf_solve_params params)
{
    dwf_shift shifts[] = {{1e5, 0, NULL}, {0.1, 1e-20, NULL}, {1e-3, 0, NULL}};
    const dwf_solve_stats *stats = solve_shifts(call, shifts, COUNT(shifts), params);
    assert_that(!stats[0].status && stats[1].status == DWF_STALLED && !stats[2].status);
    assert_at_most(stats[1].residual, 1e-13);

    params.max_iterations = 15;
    shifts[0].tolerance = 1e-5;
    stats = solve_shifts(call, shifts, COUNT(shifts), params);
    assert_that(stats[0].status == DWF_OK && stats[2].status == DWF_LIMIT_REACHED);
}

DEFINE_TEST(a_shift_that_fails_is_reported_and_spares_the_others)
{
    for_all_shifted(check_failures);
}

DEFINE_TEST(the_most_shifts_are_solved_and_more_are_refused)
{
    const solve_call call = prepare_solve(standard_rig(2), &systems[SYSTEM_SHIFTED],
                                          ref_fermion(standard_dims, 2, 2), DWF_DOUBLE);
    dwf_shift shifts[DWF_MAX_SHIFTS + 1];
    for (int i = 0; i < COUNT(shifts); i++)
        shifts[i] = (dwf_shift){.shift = 1e-3 * pow(1.1, i), .x = call.x};
    const dwf_solve_stats *stats =
        solve_shifts(&call, shifts, DWF_MAX_SHIFTS, (dwf_solve_params){.tolerance = 1e-9});
    for (int i = 0; i < DWF_MAX_SHIFTS; i++)
        assert_ok(stats[i].status);
    assert_refused(call_shifted_solver(&call, shifts, COUNT(shifts), NULL, NULL), "shifts");
    assert_that(message_names(DWF_MAX_SHIFTS));
}

DEFINE_TEST(shifts_share_their_hops)
{
    const rig *r = standard_rig(8);
    const solve_call call =
        prepare_solve(r, &systems[SYSTEM_SHIFTED], ref_fermion(standard_dims, 8, 2), DWF_DOUBLE);
    dwf_shift shifts[8];
    for (int i = 0; i < COUNT(shifts); i++)
        shifts[i] = (dwf_shift){.shift = 0.01 * (i + 1)};
    /* A mixed solve finishes each shift apart, unless that would cost more than double does. */
    const struct {
        dwf_solve_params params;
        double most_hops;
    } cases[] = {{{1e-10, .precision = DWF_SOLVE_DOUBLE}, 1.2},
                 {{.tolerance = 1e-6}, 1.3},
                 {{.tolerance = 1e-10}, 0.6 * COUNT(shifts)},
                 {{.tolerance = 1e-13}, 1.2}};
    for (int i = 0; i < COUNT(cases); i++) {
        const dwf_solve_params params = cases[i].params;
        dwf_lattice_reset_counters(r->lattice);
        solve_shifts(&call, shifts, 1, params);
        const int64_t for_one = dwf_lattice_counters(r->lattice).hops;
        dwf_lattice_reset_counters(r->lattice);
        solve_shifts(&call, shifts, COUNT(shifts), params);
        assert_at_most(dwf_lattice_counters(r->lattice).hops, cases[i].most_hops * for_one);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(unsorted_and_repeated_shifts_meet_their_own_tolerances),
                                       TEST(a_shift_of_zero_may_be_repeated),
                                       TEST(a_shift_that_fails_is_reported_and_spares_the_others),
                                       TEST(the_most_shifts_are_solved_and_more_are_refused),
                                       TEST(shifts_share_their_hops)};
    return RUN_TESTS(tests, argc, argv);
}
