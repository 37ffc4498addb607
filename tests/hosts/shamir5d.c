/* CPS's operators against their formulas: the 5D checkerboard, and rows scaled to a unit diagonal.
 */
#include <math.h>
#include <string.h>

#include "harness/rig.h"

static const int small_dims[4] = {4, 2, 2, 6};

static int slice_of(ref_field field, int64_t site, int j, dwf_parity parity)
{
    return 2 * j + (int)(parity + ref_parity(field.dims, site)) % 2;
}

/* The Ls / 2 slices that hold one 5D parity. */
static ref_field pack(ref_field whole, dwf_parity parity)
{
    const ref_field half = ref_zero(whole.dims, whole.slices / 2, REF_SPINOR);
    for (int64_t site = 0; site < half.sites; site++)
        for (int j = 0; j < half.slices; j++)
            memcpy(ref_at(half, site, j), ref_at(whole, site, slice_of(half, site, j, parity)),
                   REF_SPINOR * sizeof(double complex));
    return half;
}

static ref_field unpack(ref_field half, dwf_parity parity)
{
    const ref_field whole = ref_zero(half.dims, half.slices * 2, REF_SPINOR);
    for (int64_t site = 0; site < half.sites; site++)
        for (int j = 0; j < half.slices; j++)
            memcpy(ref_at(whole, site, slice_of(half, site, j, parity)), ref_at(half, site, j),
                   REF_SPINOR * sizeof(double complex));
    return whole;
}

/* S in, or S^+ in. */
static ref_field hop_in_s(ref_field in, double mass, dwf_mode mode)
{
    const ref_field out = ref_zero_like(in);
    const int ls = in.slices;
    for (int64_t site = 0; site < in.sites; site++)
        for (int s = 0; s < ls; s++)
            for (int i = 0; i < REF_SPINOR; i++) {
                const bool is_plus = i < REF_SPINOR / 2;
                const int from = is_plus == (mode == DWF_PLAIN) ? s - 1 : s + 1;
                ref_at(out, site, s)[i] =
                    (from < 0 || from == ls ? -mass : 1) * ref_at(in, site, (from + ls) % ls)[i];
            }
    return out;
}

/* On all Ls slices. */
static ref_field formula(const ref_operator *op, dwf_shamir5d_matrix matrix, dwf_mode mode,
                         ref_field in)
{
    const int steps = (mode == DWF_NORMAL ? 2 : 1), hops = matrix == DWF_SHAMIR5D_SCHUR ? 2 : 1;
    const double kappa = 1 / (2 * (5 - op->action.m5));
    for (int step = 0; step < steps; step++) {
        const dwf_mode now = mode == DWF_ADJOINT || step == 1 ? DWF_ADJOINT : DWF_PLAIN;
        ref_field out = in;
        for (int hop = 0; hop < hops; hop++)
            out = ref_axpy(ref_scale(-2, ref_apply(op, REF_HOP, now, out)),
                           matrix == DWF_SHAMIR5D_W ? 0 : 2, hop_in_s(out, op->action.mass, now));
        in = hops == 2 ? ref_axpy(in, -kappa * kappa, out) : out;
    }
    return in;
}

static ref_operator shamir_problem(int ls)
{
    dwf_action action = dwf_shamir(ls, 1.7, 0.15);
    action.boundary = general_action(ls).boundary;
    return make_problem(small_dims, action);
}

static rig *rig_on_ranks(const ref_operator *problem, dwf_isa isa)
{
    return make_rig(problem, (dwf_lattice_params){.comm = test_comm(), .isa = isa});
}

static void check_apply(const ref_operator *problem, dwf_shamir5d_matrix matrix, dwf_mode mode,
                        dwf_parity from)
{
    const size_t mark = pool_mark();
    const ref_field half = ref_fermion(small_dims, problem->action.ls / 2, 2);
    const dwf_parity to = matrix == DWF_SHAMIR5D_SCHUR || mode == DWF_NORMAL ? from : !from;
    const ref_field expected = pack(formula(problem, matrix, mode, unpack(half, from)), to);
    note(ON_CASE, "Ls %d, matrix %d, mode %d, parity %d", problem->action.ls, matrix, mode, from);
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *r = rig_on_ranks(problem, k.isa);
        dwf_fermion *in = load(r->lattice, half, k.precision, DWF_WHOLE);
        dwf_fermion *out = make_output_like(in);
        assert_ok(dwf_shamir5d_apply(r->op, matrix, mode, from, out, in));
        assert_close(fetch(out), expected, 2 * tolerance_of(k.precision));
    }
    pool_release(mark);
}

DEFINE_TEST(matrices_equal_their_formulas)
{
    const int lengths[] = {2, 4, 6, 12, 16, 26};
    for (int i = 0; i < COUNT(lengths); i++) {
        const ref_operator problem = shamir_problem(lengths[i]);
        for (int matrix = DWF_SHAMIR5D_W; matrix <= DWF_SHAMIR5D_SCHUR; matrix++)
            for (int mode = DWF_PLAIN; mode <= DWF_NORMAL; mode++)
                check_apply(&problem, matrix, mode, (i + mode) % 2);
    }
}

static void check_solution(const rig *r, const dwf_fermion *x, ref_field b, double shift,
                           const dwf_solve_stats *stats, double tolerance)
{
    const ref_field solution = unpack(fetch(x), DWF_ODD);
    const ref_field image =
        ref_axpy(formula(&r->ref, DWF_SHAMIR5D_SCHUR, DWF_NORMAL, solution), shift, solution);
    const double residual = ref_norm(ref_axpy(pack(image, DWF_ODD), -1, b)) / ref_norm(b);
    assert_at_most(stats->residual, tolerance);
    assert_near(stats->residual, residual, 1e-14);
}

DEFINE_TEST(solves_follow_links_and_mass)
{
    const ref_operator problem = shamir_problem(12);
    rig *r = rig_on_ranks(&problem, DWF_ISA_DEFAULT);
    const ref_field source = ref_fermion(small_dims, 6, 2);
    dwf_fermion *b = load(r->lattice, source, DWF_DOUBLE, DWF_WHOLE), *x = make_output_like(b);
    for (int turn = 0; turn < 3; turn++) {
        const dwf_solve_params params = {.tolerance = 1e-11,
                                         .use_guess = turn > 0,
                                         .precision =
                                             turn == 1 ? DWF_SOLVE_DOUBLE : DWF_SOLVE_MIXED};
        dwf_solve_stats stats;
        assert_ok(dwf_shamir5d_solve_normal(r->op, x, b, &params, &stats));
        check_solution(r, x, source, 0, &stats, params.tolerance);
        if (turn == 0)
            assert_ok(dwf_operator_set_mass(r->op, r->ref.action.mass = 1));
        else
            load_links(r->gauge, r->ref.links = ref_links(small_dims, 7, 0.3));
    }
}

DEFINE_TEST(each_shift_meets_its_tolerance)
{
    const ref_operator problem = shamir_problem(8);
    const rig *r = rig_on_ranks(&problem, DWF_ISA_DEFAULT);
    const ref_field source = ref_fermion(small_dims, 4, 2);
    dwf_fermion *b = load(r->lattice, source, DWF_DOUBLE, DWF_WHOLE);
    const dwf_shift shifts[] = {{0.1, 1e-6, make_output_like(b)},
                                {0, 1e-10, make_output_like(b)},
                                {30, 1e-12, make_output_like(b)}};
    dwf_solve_stats stats[COUNT(shifts)];
    assert_ok(dwf_shamir5d_solve_shifted(r->op, shifts, COUNT(shifts), b, NULL, stats));
    for (int k = 0; k < COUNT(shifts); k++)
        check_solution(r, shifts[k].x, source, shifts[k].shift, &stats[k], shifts[k].tolerance);
}

/* Each layout describes the same array of all sites and slices, [site][s]. */
DEFINE_TEST(layouts_reach_one_parity_of_a_whole_array)
{
    const ref_field whole = ref_fermion(small_dims, 6, 2);
    dwf_lattice *lattice = make_lattice(small_dims, (dwf_lattice_params){0});
    const dwf_layout strided = {
        .slices = DWF_SLICES_STRIDED, .site_stride = 6 * 24, .slice_stride = 24};
    const dwf_layout *layouts[] = {NULL, &strided};
    for (int i = 0; i < COUNT(layouts); i++)
        for (int parity = DWF_EVEN; parity <= DWF_ODD; parity++) {
            dwf_fermion *half = make_output(lattice, 3, DWF_DOUBLE, DWF_WHOLE);
            assert_ok(dwf_shamir5d_import(half, parity, layouts[i], whole.values));
            assert_that(same_bits(fetch(half), pack(whole, parity)));
            const ref_field back = ref_zero_like(whole);
            assert_ok(dwf_shamir5d_export(half, parity, layouts[i], back.values));
            assert_that(same_bits(back, unpack(pack(whole, parity), parity)));
        }
}

DEFINE_TEST(what_has_no_5d_checkerboard_is_refused)
{
    const ref_operator problem = shamir_problem(8);
    const rig *r = rig_on_ranks(&problem, DWF_ISA_DEFAULT);
    dwf_fermion *x = make_output(r->lattice, 4, DWF_DOUBLE, DWF_WHOLE), *y = make_output_like(x);
    dwf_fermion *full = make_output(r->lattice, 8, DWF_DOUBLE, DWF_WHOLE);
    const dwf_shamir5d_matrix d = DWF_SHAMIR5D_D;
    assert_refused(dwf_shamir5d_apply(r->op, d, DWF_PLAIN, DWF_WHOLE, x, y), "parity");
    assert_refused(dwf_shamir5d_apply(r->op, d, DWF_PLAIN, DWF_ODD, x, x), "same field");
    assert_refused(dwf_shamir5d_apply(r->op, d, DWF_PLAIN, DWF_ODD, x, full), "Ls");
    assert_refused(dwf_shamir5d_apply(r->op, 3, DWF_PLAIN, DWF_ODD, x, y), "matrix");
    assert_refused(dwf_shamir5d_solve_normal(r->op, make_output_like(full), full, NULL, NULL),
                   "Ls");
    assert_refused(dwf_shamir5d_import(dwf_fermion_part(x, DWF_ODD), DWF_ODD, NULL, &d), "whole");
    const dwf_action mobius = standard_action(8), odd = dwf_shamir(9, 1.8, 0.1);
    assert_ok(dwf_operator_set_action(r->op, &mobius));
    assert_refused(dwf_shamir5d_solve_normal(r->op, x, y, NULL, NULL), "b = 1");
    assert_ok(dwf_operator_set_action(r->op, &odd));
    assert_refused(dwf_shamir5d_apply(r->op, d, DWF_PLAIN, DWF_ODD, x, y), "even Ls");
}

/* N in, where N(s) = 1 / (b(s) (4 - m5) + 1); or N^-1 in. */
static ref_field scale_rows(const dwf_action *action, ref_field in, int power)
{
    const ref_field out = ref_zero_like(in);
    for (int64_t i = 0; i < in.count; i++) {
        const int s = (int)(i / REF_SPINOR % in.slices);
        const double complex diagonal = ref_complex(action->b[s]) * (4 - action->m5) + 1;
        out.values[i] = power > 0 ? in.values[i] / diagonal : in.values[i] * diagonal;
    }
    return out;
}

DEFINE_TEST(unit_diagonal_scales_each_row)
{
    const ref_operator plain = make_problem(small_dims, general_action(6));
    ref_operator scaled = plain;
    scaled.action.unit_diagonal = true;
    const rig *r = rig_on_ranks(&scaled, DWF_ISA_DEFAULT);
    const struct {
        dwf_matrix matrix;
        dwf_parity parity;
        bool scales_out, unscales_in;
    } cases[] = {{DWF_M, DWF_WHOLE, true, false},          {DWF_DMINUS, DWF_WHOLE, true, false},
                 {DWF_DIAG_INVERSE, DWF_ODD, false, true}, {DWF_SCHUR_ASYM, DWF_ODD, true, false},
                 {DWF_SCHUR_LEFT, DWF_ODD, false, false},  {DWF_SCHUR_RIGHT, DWF_ODD, true, true}};
    for (int i = 0; i < COUNT(cases); i++) {
        note(ON_CASE, "matrix %d", cases[i].matrix);
        const ref_field in = ref_restrict(ref_fermion(small_dims, 6, 2), cases[i].parity);
        const ref_field out =
            ref_apply(&plain, cases[i].matrix, DWF_PLAIN,
                      cases[i].unscales_in ? scale_rows(&plain.action, in, -1) : in);
        assert_close(run_matrix(r, cases[i].matrix, DWF_PLAIN, in, DWF_DOUBLE, cases[i].parity),
                     cases[i].scales_out ? scale_rows(&plain.action, out, 1) : out,
                     tolerance_of(DWF_DOUBLE));
    }
    const ref_field eta = ref_fermion(small_dims, 1, 3);
    dwf_fermion *source = make_output(r->lattice, 6, DWF_DOUBLE, DWF_WHOLE);
    assert_ok(dwf_import_physical(r->op, source, load(r->lattice, eta, DWF_DOUBLE, DWF_WHOLE)));
    assert_close(fetch(source), scale_rows(&plain.action, ref_import_physical(&plain, eta), 1),
                 tolerance_of(DWF_DOUBLE));
}

DEFINE_TEST(unit_diagonal_leaves_propagators_alone)
{
    ref_operator problem = make_problem(small_dims, general_action(6));
    ref_field propagators[2];
    for (int scaled = 0; scaled < 2; scaled++) {
        problem.action.unit_diagonal = scaled;
        const rig *r = rig_on_ranks(&problem, DWF_ISA_DEFAULT);
        dwf_fermion *eta = load(r->lattice, ref_fermion(small_dims, 1, 3), DWF_DOUBLE, DWF_WHOLE);
        dwf_fermion *q = make_output_like(eta);
        assert_ok(
            dwf_solve_physical(r->op, q, NULL, eta, &(dwf_solve_params){.tolerance = 1e-12}, NULL));
        propagators[scaled] = fetch(q);
    }
    assert_close(propagators[1], propagators[0], 1e-9);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(matrices_equal_their_formulas),
                                       TEST(solves_follow_links_and_mass),
                                       TEST(each_shift_meets_its_tolerance),
                                       TEST(layouts_reach_one_parity_of_a_whole_array),
                                       TEST(what_has_no_5d_checkerboard_is_refused),
                                       TEST(unit_diagonal_scales_each_row),
                                       TEST(unit_diagonal_leaves_propagators_alone)};
    return RUN_TESTS(tests, argc, argv);
}
