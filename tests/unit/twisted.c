/* The twisted-mass operator, and solves with independent columns. */
#include <math.h>

#include "harness/methods.h"
#include "harness/rig.h"

static const int *const dims = standard_dims;

typedef struct twisted_rig {
    const rig *base;
    dwf_twisted_action action;
    dwf_twisted *op;
} twisted_rig;

static void destroy_operator(void *op)
{
    dwf_twisted_destroy(op);
}

/* With a different phase on each axis. */
static twisted_rig make_twisted(const int extents[4], double kappa, double mu,
                                dwf_lattice_params params)
{
    const ref_operator problem = make_problem(extents, general_action(1));
    twisted_rig r = {make_rig(&problem, params), dwf_twisted_mass(kappa, mu), NULL};
    r.action.boundary = problem.action.boundary;
    assert_ok(dwf_twisted_create(&r.op, r.base->gauge, &r.action));
    pool_keep(r.op, destroy_operator);
    return r;
}

static twisted_rig standard_twisted(void)
{
    return make_twisted(dims, 0.11, 0.07, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
}

static ref_field ref_diagonal(const twisted_rig *r, dwf_mode mode, bool inverts, ref_field in)
{
    const ref_field out = ref_zero_like(in);
    for (int64_t i = 0; i < in.count; i++) {
        const double gamma5 = i % REF_SPINOR < REF_SPINOR / 2 ? 1 : -1;
        const double complex a = 1 + 2 * I * r->action.kappa * r->action.mu * gamma5;
        const double complex factor = mode == DWF_ADJOINT ? conj(a) : a;
        out.values[i] = inverts ? in.values[i] / factor : in.values[i] * factor;
    }
    return out;
}

static ref_field ref_offdiagonal(const twisted_rig *r, dwf_mode mode, ref_field in)
{
    return ref_scale(2 * r->action.kappa, ref_apply(&r->base->ref, REF_HOP, mode, in));
}

static ref_field ref_twisted(const twisted_rig *r, dwf_matrix matrix, dwf_mode mode, ref_field in)
{
    const ref_field a = ref_diagonal(r, mode, matrix == DWF_DIAG_INVERSE, in);
    const ref_field f = ref_offdiagonal(r, mode, in);
    if (matrix == DWF_SCHUR_ASYM)
        return ref_axpy(a, -1, ref_offdiagonal(r, mode, ref_diagonal(r, mode, true, f)));
    return matrix == DWF_M ? ref_axpy(a, 1, f) : matrix == DWF_OFFDIAG ? f : a;
}

static void check_application(const twisted_rig *r, dwf_matrix matrix, dwf_mode mode,
                              const dwf_fermion *in)
{
    const dwf_fermion_info info = dwf_fermion_describe(in);
    note(ON_CALL, "Ls %d, matrix %d, mode %d, parity %d", info.ls, matrix, mode, info.parity);
    dwf_fermion *out =
        make_output(info.lattice, info.ls, info.precision, parity_after(matrix, mode, info.parity));
    assert_ok(dwf_twisted_apply(r->op, matrix, mode, out, in));
    ref_field want = ref_twisted(r, matrix, mode == DWF_ADJOINT ? mode : DWF_PLAIN, fetch(in));
    if (mode == DWF_NORMAL)
        want = ref_twisted(r, matrix, DWF_ADJOINT, want);
    assert_close(fetch(out), want, 2 * tolerance_of(info.precision));
}

DEFINE_TEST(every_matrix_is_the_references)
{
    const dwf_matrix matrices[] = {DWF_M, DWF_DIAG, DWF_DIAG_INVERSE, DWF_OFFDIAG, DWF_SCHUR_ASYM};
    const int widths[] = {1, 5, 12};
    for (kernel k = {0}; next_kernel(&k);) {
        const twisted_rig r = make_twisted(
            dims, 0.13, 0.4, (dwf_lattice_params){.comm = test_comm(), .isa = k.isa, .threads = 1});
        for (int w = 0; w < COUNT(widths); w++)
            for (dwf_parity parity = DWF_EVEN; parity <= DWF_WHOLE; parity++) {
                const dwf_fermion *in =
                    load(r.base->lattice, ref_fermion(dims, widths[w], 2), k.precision, parity);
                for (int i = 0; i < COUNT(matrices); i++)
                    for (dwf_mode mode = DWF_PLAIN; mode <= DWF_NORMAL; mode++)
                        if (is_defined(matrices[i], mode, parity))
                            check_application(&r, matrices[i], mode, in);
            }
    }
}

static void scale_column(ref_field field, int s, double factor)
{
    for (int64_t n = 0; n < field.sites; n++)
        for (int i = 0; i < REF_SPINOR; i++)
            ref_at(field, n, s)[i] *= factor;
}

static double largest_part(ref_field field)
{
    double largest = 0;
    for (int64_t i = 0; i < field.count; i++)
        largest = fmax(largest, cabs(field.values[i]));
    return largest;
}

static void check_column(ref_field x, ref_field b, ref_field residual, const dwf_solve_stats *stats,
                         const dwf_solve_params *params)
{
    const double size = largest_part(b);
    if (size == 0) {
        assert_that(stats->status == DWF_OK && stats->residual == 0 && largest_part(x) == 0);
        return;
    }
    x = ref_scale(1 / size, x);
    residual = ref_scale(1 / size, residual);
    const double truth = ref_norm(residual) / ref_norm(ref_scale(1 / size, b));
    assert_near(stats->residual, truth, 1e-3 * truth + 3e-15);
    assert_that((stats->status == DWF_OK) ==
                (fmax(stats->residual, stats->slice_residual) <= params->tolerance));
    double worst = 0;
    for (int t = 0; params->rule == DWF_RULE_TIME_SLICES && t < x.dims[3]; t++)
        worst = fmax(worst, ref_norm(ref_time_slice(residual, t)) / ref_norm(ref_time_slice(x, t)));
    assert_near(stats->slice_residual, worst, 1e-3 * worst + 3e-14);
}

/* Solves, and checks each column's stats against the reference. */
static dwf_status solve(const twisted_rig *r, dwf_fermion *x, const dwf_fermion *b,
                        const dwf_solve_params *params, dwf_solve_stats *stats)
{
    const size_t mark = pool_mark();
    const dwf_fermion_info info = dwf_fermion_describe(b);
    const dwf_status status = dwf_twisted_solve(r->op, x, b, params, stats);
    const ref_field solution = fetch(x), source = fetch(b);
    const dwf_matrix matrix = info.parity == DWF_WHOLE ? DWF_M : DWF_SCHUR_ASYM;
    const ref_field residual = ref_axpy(source, -1, ref_twisted(r, matrix, DWF_PLAIN, solution));
    bool all_are_ok = true;
    for (int s = 0; s < info.ls; s++) {
        note(ON_CALL, "column %d, %ld iterations", s, (long)stats[s].iterations);
        check_column(ref_column(solution, s), ref_column(source, s), ref_column(residual, s),
                     &stats[s], params);
        all_are_ok = all_are_ok && stats[s].status == DWF_OK;
    }
    assert_that(all_are_ok == (status == DWF_OK));
    pool_release(mark);
    return status;
}

/* Column 0 is zero, 1 is tiny, 2 is huge, and 3 is a point. */
static ref_field mixed_columns(int ls, double huge)
{
    const ref_field b = ref_fermion(dims, ls, 2);
    const double factors[] = {0, 1 / huge, huge, 0};
    for (int s = 0; s < COUNT(factors); s++)
        scale_column(b, s, factors[s]);
    *ref_at(b, 1, 3) = 1;
    return b;
}

DEFINE_TEST(every_method_solves_each_column_to_its_own_residual)
{
    const twisted_rig r = standard_twisted();
    dwf_solve_stats stats[12];
    for (dwf_solve_params params = {0}; next_method(&params);) {
        const size_t mark = pool_mark();
        const bool is_single = params.precision == DWF_SOLVE_SINGLE;
        const dwf_fermion *b = load(r.base->lattice, mixed_columns(12, is_single ? 1e20 : 1e200),
                                    is_single ? DWF_SINGLE : DWF_DOUBLE, DWF_WHOLE);
        assert_ok(solve(&r, make_output_like(b), b, &params, stats));
        assert_in_range(stats[0].iterations, 3, 150);
        for (int s = 1; s < 12; s++)
            assert_that(stats[s].residual > 1e-3 * params.tolerance);
        pool_release(mark);
    }
}

DEFINE_TEST(any_number_of_columns_on_any_sites)
{
    const int tiny[] = {2, 2, 2, 4}, widths[] = {1, 2, 7, DWF_MAX_LS};
    const dwf_method methods[] = {DWF_METHOD_DEFAULT, DWF_METHOD_BICGSTAB, DWF_METHOD_GCR};
    dwf_solve_stats stats[DWF_MAX_LS];
    for (kernel k = {0}; next_kernel(&k);) {
        const twisted_rig r = make_twisted(
            tiny, 0.05, 0, (dwf_lattice_params){.comm = test_comm(), .isa = k.isa, .threads = 1});
        for (int w = 0; w < COUNT(widths); w++)
            for (int m = 0; m < COUNT(methods); m++) {
                const dwf_fermion *b = load(r.base->lattice, ref_fermion(tiny, widths[w], 2),
                                            k.precision, (w + m) % 3);
                const dwf_solve_params params = {.tolerance = 1e-6, .method = methods[m]};
                assert_ok(solve(&r, make_output_like(b), b, &params, stats));
            }
    }
}

DEFINE_TEST(columns_keep_their_own_guess_and_status)
{
    const twisted_rig r = standard_twisted();
    const ref_field source = mixed_columns(6, 1e9);
    const dwf_fermion *b = load(r.base->lattice, source, DWF_DOUBLE, DWF_WHOLE);
    dwf_fermion *x = make_output_like(b);
    dwf_solve_stats stats[6];
    dwf_solve_params params = {.tolerance = 1e-10};
    assert_ok(solve(&r, x, b, &params, stats));

    const ref_field guess = fetch(x);
    *ref_at(guess, 0, 0) = 1;
    scale_column(guess, 4, 0.5);
    x = load(r.base->lattice, guess, DWF_DOUBLE, DWF_WHOLE);
    params.use_guess = true;
    params.max_iterations = 2;
    assert_fails(solve(&r, x, b, &params, stats), DWF_LIMIT_REACHED, "column 4");
    for (int s = 0; s < 6; s++)
        assert_int_equal(stats[s].status, s == 4 ? DWF_LIMIT_REACHED : DWF_OK);
    assert_that(same_bits(ref_column(fetch(x), 5), ref_column(guess, 5)));

    params = (dwf_solve_params){.tolerance = 1e-20};
    assert_fails(solve(&r, x, b, &params, stats), DWF_STALLED, "column 1");
    for (int s = 0; s < 6; s++)
        assert_at_most(stats[s].residual, 1e-15);

    *ref_at(source, source.sites - 1, 5) = NAN;
    b = load(r.base->lattice, source, DWF_DOUBLE, DWF_WHOLE);
    assert_fails(dwf_twisted_solve(r.op, x, b, NULL, stats), DWF_NOT_FINITE, "finite");
    assert_that(stats[5].status == DWF_NOT_FINITE && stats[5].iterations == 0);
}

/* Each column falls by 1e-20 from its own source, where the others are large. */
DEFINE_TEST(the_rule_by_time_slice_holds_for_each_column)
{
    const int tall[] = {2, 2, 2, 32};
    const twisted_rig r =
        make_twisted(tall, 0.025, 0.1, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
    const ref_field source = ref_zero(tall, 3, REF_SPINOR);
    for (int s = 0; s < 3; s++)
        *ref_at(source, ref_site(tall, (int[]){0, 0, 0, 11 * s}), s) = 1;
    const dwf_fermion *b = load(r.base->lattice, source, DWF_DOUBLE, DWF_WHOLE);
    dwf_fermion *x = make_output_like(b);
    dwf_solve_stats stats[3];
    for (dwf_solve_params params = {.rule = DWF_RULE_TIME_SLICES}; next_method(&params);)
        if (params.precision != DWF_SOLVE_SINGLE)
            assert_ok(solve(&r, x, b, &params, stats));
}

DEFINE_TEST(threads_and_ranks_change_no_bit)
{
    const twisted_rig rigs[] = {
        make_twisted(dims, 0.08, 0.1, (dwf_lattice_params){.threads = 1}),
        make_twisted(dims, 0.08, 0.1, (dwf_lattice_params){.comm = test_comm(), .threads = 3})};
    for (dwf_solve_params params = {0}; next_method(&params);) {
        if (params.precision != DWF_SOLVE_MIXED || params.no_preconditioner)
            continue;
        ref_field solutions[2];
        for (int i = 0; i < 2; i++) {
            const dwf_fermion *b =
                load(rigs[i].base->lattice, mixed_columns(5, 1e3), DWF_DOUBLE, DWF_WHOLE);
            dwf_fermion *x = make_output_like(b);
            assert_ok(dwf_twisted_solve(rigs[i].op, x, b, &params, NULL));
            solutions[i] = fetch(x);
        }
        assert_that(same_bits(solutions[0], solutions[1]));
    }
}

DEFINE_TEST(the_action_and_the_links_can_change)
{
    twisted_rig r = standard_twisted();
    rig changed = *r.base;
    const dwf_fermion *in = load(changed.lattice, ref_fermion(dims, 3, 2), DWF_DOUBLE, DWF_ODD);
    check_application(&r, DWF_SCHUR_ASYM, DWF_PLAIN, in);
    r.base = &changed;
    r.action = dwf_wilson(0.14);
    changed.ref.action.boundary = r.action.boundary;
    assert_ok(dwf_twisted_set_action(r.op, &r.action));
    check_application(&r, DWF_SCHUR_ASYM, DWF_PLAIN, in);
    changed.ref.links = ref_links(dims, 9, 0.3);
    load_links(changed.gauge, changed.ref.links);
    const dwf_twisted_action bad = dwf_twisted_mass(0.1, NAN);
    assert_refused(dwf_twisted_set_action(r.op, &bad), "finite");
    check_application(&r, DWF_SCHUR_ASYM, DWF_PLAIN, in);
}

DEFINE_TEST(bad_arguments_are_refused)
{
    const twisted_rig r = standard_twisted(), other = standard_twisted();
    dwf_twisted *op = NULL;
    assert_refused(dwf_twisted_create(&op, r.base->gauge, &(dwf_twisted_action){0}), "phases");
    assert_refused(dwf_twisted_create(&op, r.base->gauge, NULL), "NULL");
    assert_refused(dwf_twisted_create(&op, NULL, &r.action), "NULL");
    dwf_fermion *b = load(r.base->lattice, ref_fermion(dims, 2, 2), DWF_DOUBLE, DWF_ODD);
    dwf_fermion *x = make_output_like(b);
    assert_refused(dwf_twisted_apply(r.op, DWF_M, DWF_PLAIN, x, b), "whole");
    assert_refused(dwf_twisted_apply(r.op, DWF_SCHUR_ASYM, DWF_PLAIN, b, b), "same field");
    assert_refused(dwf_twisted_apply(r.op, DWF_SCHUR_RIGHT, DWF_PLAIN, x, b), "DWF_SCHUR_ASYM");
    assert_refused(dwf_twisted_apply(r.op, DWF_B_INVERSE, DWF_PLAIN, x, b), "no B");
    assert_refused(dwf_twisted_apply(other.op, DWF_DIAG, DWF_PLAIN, x, b), "lattices");
    dwf_solve_stats stats[2];
    assert_refused(dwf_twisted_solve(NULL, x, b, NULL, stats), "NULL");
    assert_refused(dwf_twisted_solve(r.op, x, NULL, NULL, stats), "NULL");
    assert_refused(dwf_twisted_solve(r.op, b, b, NULL, stats), "same field");
    assert_refused(
        dwf_twisted_solve(r.op, x, b, &(dwf_solve_params){.method = DWF_METHOD_CR}, stats),
        "Hermitian");
    assert_that(stats[1].status == DWF_ERROR_ARGUMENT && isnan(stats[1].residual));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(every_matrix_is_the_references),
                                       TEST(every_method_solves_each_column_to_its_own_residual),
                                       TEST(any_number_of_columns_on_any_sites),
                                       TEST(columns_keep_their_own_guess_and_status),
                                       TEST(the_rule_by_time_slice_holds_for_each_column),
                                       TEST(threads_and_ranks_change_no_bit),
                                       TEST(the_action_and_the_links_can_change),
                                       TEST(bad_arguments_are_refused)};
    return RUN_TESTS(tests, argc, argv);
}
