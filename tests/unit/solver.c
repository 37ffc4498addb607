/* Solves that succeed. harness/solves.c checks each reported residual against the reference. */
#include <math.h>

#include "harness/solves.h"

static const int *const dims = standard_dims;

static dwf_solve_stats converge(const solve_call *call, dwf_solve_params params)
{
    const dwf_solve_stats stats = solve(call, params);
    assert_ok(stats.status);
    return stats;
}

DEFINE_TEST(every_system_in_every_precision)
{
    const dwf_action actions[] = {standard_action(8), general_action(5), dwf_shamir(6, 1.8, 0.04)};
    const ref_field links = ref_links(dims, 1, 0.4);
    for (kernel k = {0}; next_kernel(&k);)
        for (int i = 0; i < SYSTEMS; i++)
            for (dwf_solve_precision mode = DWF_SOLVE_MIXED; mode <= DWF_SOLVE_SINGLE; mode++) {
                const ref_operator problem = {links, actions[(i + mode + k.isa) % 3]};
                const rig *r = make_rig(&problem, (dwf_lattice_params){.isa = k.isa, .threads = 1});
                const ref_field b = ref_fermion(dims, problem.action.ls, 2);
                const solve_call call = prepare_solve(r, &systems[i], b, k.precision);
                const bool is_rounded = k.precision == DWF_SINGLE || mode == DWF_SOLVE_SINGLE;
                const double tolerance = is_rounded ? 1e-4 : 1e-10;
                const dwf_solve_stats stats =
                    converge(&call, (dwf_solve_params){.tolerance = tolerance, .precision = mode});
                assert_that(stats.iterations > 0 && stats.residual > 1e-4 * tolerance);
                assert_that(same_bits(fetch(call.b),
                                      ref_restrict(ref_round(b, k.precision), systems[i].parity)));
            }
}

DEFINE_TEST(with_b_equal_to_c_only_the_balanced_form_is_refused)
{
    const ref_operator problem = make_problem(dims, dwf_mobius(6, 1.8, 0.1, 1, 1));
    const rig *r = make_rig(&problem, (dwf_lattice_params){.threads = 1});
    for (int i = 0; i < SYSTEMS; i++) {
        const solve_call call = prepare_solve(r, &systems[i], ref_fermion(dims, 6, 2), DWF_DOUBLE);
        if (systems[i].matrix == DWF_SCHUR_BALANCED)
            assert_refused(call_solver(&call, NULL, NULL), "B^-1");
        else
            converge(&call, (dwf_solve_params){.tolerance = 1e-10, .precision = i / 2 % 2});
    }
}

DEFINE_TEST(params_and_stats_may_be_null)
{
    const rig *r = standard_rig(8);
    for (int i = 0; i < SYSTEMS; i++) {
        const solve_call call = prepare_solve(r, &systems[i], ref_fermion(dims, 8, 2), DWF_DOUBLE);
        converge(&call, (dwf_solve_params){0});
        const ref_field x = fetch(call.x);
        assert_ok(call_solver(&call, NULL, NULL));
        assert_that(same_bits(fetch(call.x), x));
    }
}

DEFINE_TEST(a_zero_source_gives_zero_whatever_the_guess)
{
    const rig *r = standard_rig(8);
    const ref_field zero = ref_zero(dims, 8, REF_SPINOR);
    for (int i = 0; i < SYSTEMS; i++)
        for (int guess = 0; guess < (systems[i].shift ? 1 : 3); guess++) {
            solve_call call = prepare_solve(r, &systems[i], zero, DWF_DOUBLE);
            if (guess)
                call.x = load(r->lattice, guess == 1 ? zero : ref_fermion(dims, 8, 3), DWF_DOUBLE,
                              systems[i].parity);
            assert_that(converge(&call, (dwf_solve_params){.use_guess = guess}).iterations == 0);
            assert_close(fetch(call.x), zero, 0);
        }
}

DEFINE_TEST(a_source_may_have_one_parity)
{
    const rig *r = standard_rig(8);
    for (dwf_parity parity = DWF_EVEN; parity <= DWF_ODD; parity++)
        for (int i = SYSTEM_M; i <= SYSTEM_PHYSICAL; i++) {
            const ref_field b = ref_restrict(ref_fermion(dims, 8, 2), parity);
            const solve_call call = prepare_solve(r, &systems[i], b, DWF_DOUBLE);
            converge(&call, (dwf_solve_params){.tolerance = 1e-10});
        }
}

/* b = M x for an x on one parity, so that one of the two Schur sources is zero but for rounding. */
DEFINE_TEST(a_solution_may_have_one_parity)
{
    const rig *r = standard_rig(8);
    for (dwf_parity parity = DWF_EVEN; parity <= DWF_ODD; parity++) {
        const ref_field x = ref_restrict(ref_fermion(dims, 8, 2), parity);
        const solve_call call = prepare_solve(r, &systems[SYSTEM_M],
                                              ref_apply(&r->ref, DWF_M, DWF_PLAIN, x), DWF_DOUBLE);
        converge(&call, (dwf_solve_params){.tolerance = 1e-12});
        assert_close(fetch(call.x), x, 1e-9);
    }
}

DEFINE_TEST(a_guess_is_used)
{
    const rig *r = standard_rig(8);
    for (int i = 0; i < SYSTEMS; i++)
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED;
             mode <= DWF_SOLVE_DOUBLE && !systems[i].shift; mode++) {
            const solve_call call =
                prepare_solve(r, &systems[i], ref_fermion(dims, 8, 2), DWF_DOUBLE);
            dwf_solve_params params = {.tolerance = 1e-10, .precision = mode};
            const int64_t from_zero = converge(&call, params).iterations;
            params.use_guess = true;
            assert_that(converge(&call, params).iterations == 0);
            assert_ok(dwf_fermion_scale(call.x, (dwf_complex){1 + 1e-7, 0}));
            assert_at_most(converge(&call, params).iterations, 0.6 * from_zero);
            assert_ok(dwf_fermion_scale(call.x, (dwf_complex){0, 1e6}));
            converge(&call, params);
        }
}

DEFINE_TEST(the_solution_scales_with_the_source)
{
    const struct {
        dwf_precision fields;
        double tolerance, scales[4];
    } cases[] = {{DWF_DOUBLE, 1e-10, {1e-30, 1e25, 1e-250, 1e250}},
                 {DWF_SINGLE, 1e-4, {1e-25, 1e25}}};
    const rig *r = standard_rig(8);
    const ref_field point = ref_point(dims, 8, 0);
    /* The origin is even, so a second point beside it serves the odd systems. */
    *ref_at(point, 1, 0) = 1;
    for (int c = 0; c < COUNT(cases); c++)
        for (int i = 0; i <= SYSTEM_USER; i++) {
            const dwf_solve_params params = {.tolerance = cases[c].tolerance};
            const solve_call unit = prepare_solve(r, &systems[i], point, cases[c].fields);
            const int64_t iterations = converge(&unit, params).iterations;
            for (int j = 0; j < 4 && cases[c].scales[j]; j++) {
                const double scale = cases[c].scales[j];
                note(ON_CASE, "source times %g", scale);
                const solve_call call =
                    prepare_solve(r, &systems[i], ref_scale(scale, point), cases[c].fields);
                assert_near(converge(&call, params).iterations, iterations, 0.1 * iterations + 2);
                assert_close(ref_scale(1 / scale, fetch(call.x)), fetch(unit.x),
                             300 * params.tolerance);
            }
        }
}

DEFINE_TEST(tight_tolerances_are_met_at_any_ls)
{
    const int lengths[] = {1, 4, 32, 64, 128};
    for (int j = 0; j < COUNT(lengths); j++) {
        const rig *r = standard_rig(lengths[j]);
        note(ON_CASE, "Ls %d", lengths[j]);
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED; mode <= DWF_SOLVE_DOUBLE; mode++) {
            const solve_call call =
                prepare_solve(r, &systems[SYSTEM_M], ref_fermion(dims, lengths[j], 2), DWF_DOUBLE);
            converge(&call, (dwf_solve_params){.tolerance = 1e-13, .precision = mode});
        }
    }
}

DEFINE_TEST(the_time_slice_rule_bounds_every_slice)
{
    const int long_dims[] = {2, 2, 2, 32};
    const ref_operator problem = make_problem(long_dims, dwf_mobius(4, 1.4, 0.5, 1.5, 0.5));
    const rig *r = make_rig(&problem, (dwf_lattice_params){.threads = 1});
    const ref_field point = ref_point(long_dims, 4, 0);
    *ref_at(point, 1, 0) = 1;
    for (int i = 0; i < SYSTEMS; i++)
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED;
             mode <= DWF_SOLVE_DOUBLE && !systems[i].shift; mode++) {
            const solve_call call = prepare_solve(r, &systems[i], point, DWF_DOUBLE);
            dwf_solve_params params = {.precision = mode, .rule = DWF_RULE_GLOBAL};
            const int64_t global = converge(&call, params).iterations;
            params.rule = DWF_RULE_TIME_SLICES;
            assert_that(converge(&call, params).iterations > global);
        }
}

static ref_field solution(const rig *r)
{
    const solve_call call =
        prepare_solve(r, &systems[SYSTEM_M], ref_fermion(dims, r->ref.action.ls, 2), DWF_DOUBLE);
    converge(&call, (dwf_solve_params){.tolerance = 1e-10});
    return fetch(call.x);
}

DEFINE_TEST(nothing_stale_outlives_a_change_of_mass_or_links)
{
    rig *first = standard_rig(8), second = *first;
    const ref_operator original = first->ref;
    second.ref.action = standard_action(5);
    second.op = make_operator(first->gauge, &second.ref.action);
    const ref_field before[] = {solution(first), solution(&second)};
    assert_ok(dwf_operator_set_mass(first->op, first->ref.action.mass = 0.2));
    solution(first);
    load_links(first->gauge, first->ref.links = second.ref.links = ref_links(dims, 7, 0.4));
    solution(&second);
    solution(first);
    load_links(first->gauge, first->ref.links = second.ref.links = original.links);
    assert_ok(dwf_operator_set_mass(first->op, first->ref.action.mass = original.action.mass));
    assert_that(same_bits(solution(first), before[0]));
    assert_that(same_bits(solution(&second), before[1]));
}

/* A solver that took the links for unitary, or left out a phase, would miss the true residual. */
DEFINE_TEST(links_outside_su3_and_open_boundaries_are_solved_as_given)
{
    ref_operator problem = make_problem(dims, standard_action(8));
    problem.links = ref_axpy(problem.links, 0.1 + 0.1 * I, ref_links(dims, 3, 5));
    problem.action.boundary =
        dwf_boundary_phases((dwf_complex[]){{1, 0}, {0.5, 1}, {1, 0}, {0, 0}});
    solution(make_rig(&problem, (dwf_lattice_params){.threads = 1}));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(every_system_in_every_precision),
        TEST(with_b_equal_to_c_only_the_balanced_form_is_refused),
        TEST(params_and_stats_may_be_null),
        TEST(a_zero_source_gives_zero_whatever_the_guess),
        TEST(a_source_may_have_one_parity),
        TEST(a_solution_may_have_one_parity),
        TEST(a_guess_is_used),
        TEST(the_solution_scales_with_the_source),
        TEST(tight_tolerances_are_met_at_any_ls),
        TEST(the_time_slice_rule_bounds_every_slice),
        TEST(nothing_stale_outlives_a_change_of_mass_or_links),
        TEST(links_outside_su3_and_open_boundaries_are_solved_as_given)};
    return RUN_TESTS(tests, argc, argv);
}
