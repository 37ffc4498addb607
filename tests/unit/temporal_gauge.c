/* The gauge that solvers iterate in. True residuals would hide a fault in it, at the cost of
 * iterations, so the rotated operator is checked by itself. */
#include "dirac/operator.h"
#include "harness/solves.h"

static const int dims[] = {4, 2, 4, 8};

static dwf_fermion *field_like(const dwf_fermion *like, dwf_precision precision)
{
    const dwf_fermion shape =
        dwf_fermion_shape(like->lattice, like->format.ls, precision, like->parity);
    dwf_fermion *field;
    assert_ok(dwf_fermion_create_like(&field, &shape));
    return keep_field(field);
}

static void rotate(const dwf_linear *form, dwf_fermion *out, const dwf_fermion *in, bool goes_back)
{
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, out);
    const dwf_fermion *wide = dwf_sweep_in_precision(&sweep, in, DWF_DOUBLE);
    dwf_sweep_copy(&sweep, out, dwf_linear_rotated(form, &sweep, wide, goes_back));
    assert_ok(dwf_sweep_run(&sweep));
}

/* A - K as a solver applies it. `*rotates` says whether that was in the temporal gauge. */
static ref_field iterated(const rig *r, dwf_mode mode, ref_field values, dwf_precision precision,
                          dwf_parity parity, bool *rotates)
{
    dwf_fermion *wide = load(r->lattice, values, DWF_DOUBLE, parity);
    dwf_fermion *in = field_like(wide, precision), *out = field_like(wide, precision);
    dwf_chained chained = dwf_chained_for(r->op, DWF_SCHUR_ASYM);
    chained.linear.may_rotate = true;
    dwf_linear *form = &chained.linear;
    assert_ok(form->prepare(form, in));
    *rotates = form->rotation;
    rotate(form, in, wide, false);
    dwf_sweep sweep;
    dwf_terms terms;
    assert_ok(form->apply(form, mode == DWF_ADJOINT, in, false, &sweep, &terms));
    dwf_sweep_combine(&sweep, out, &terms);
    assert_ok(dwf_sweep_run(&sweep));
    rotate(form, wide, out, true);
    form->release(form);
    return fetch(wide);
}

/* Precisions from `least_rotated` down must use the temporal gauge, and the others must not. */
static void check(const ref_operator *problem, int axis, int least_rotated)
{
    const ref_field in = ref_fermion(problem->links.dims, problem->action.ls, 2);
    for (kernel k = {0}; next_kernel(&k);) {
        const dwf_mode mode = k.precision == DWF_DOUBLE ? DWF_PLAIN : DWF_ADJOINT;
        dwf_lattice_params params = {.isa = k.isa, .threads = 1};
        const rig *alone = make_rig(problem, params);
        params = (dwf_lattice_params){
            .isa = k.isa, .threads = 2, .comm = test_comm(), .order = DWF_ORDER_ZCURVE};
        params.ranks[axis] = params.comm ? dwf_comm_size(params.comm) : 0;
        const rig *shared = make_rig(problem, params);
        for (dwf_precision precision = DWF_DOUBLE; precision <= dwf_least_precision(alone->lattice);
             precision++) {
            const dwf_parity parity = (precision + axis) % 2;
            note(ON_CALL, "precision %d, mode %d, axis %d", precision, mode, axis);
            bool rotates;
            const ref_field got = iterated(alone, mode, in, precision, parity, &rotates);
            assert_that(rotates == ((int)precision >= least_rotated));
            assert_close(got, run_matrix(alone, DWF_SCHUR_ASYM, mode, in, DWF_DOUBLE, parity),
                         precision == DWF_FIXED ? 2e-3 : tolerance_of(precision));
            assert_that(same_bits(iterated(shared, mode, in, precision, parity, &rotates), got));
        }
    }
}

DEFINE_TEST(the_operator_is_the_same_in_it_on_any_grid)
{
    const int lengths[] = {1, 5, 8, 12};
    for (int i = 0; i < COUNT(lengths); i++) {
        const ref_operator problem = make_problem(dims, general_action(lengths[i]));
        note(ON_CASE, "Ls %d", lengths[i]);
        check(&problem, i == 1 ? 3 : i, DWF_DOUBLE);
    }
}

DEFINE_TEST(its_errors_do_not_add_up_along_t)
{
    const ref_operator problem = make_problem((int[]){2, 2, 2, 512}, standard_action(2));
    check(&problem, 3, DWF_DOUBLE);
}

DEFINE_TEST(only_a_precision_that_finds_the_links_unitary_uses_it)
{
    const struct {
        double complex factor; /* on one site's links */
        int least_rotated;
    } cases[] = {{I, DWF_DOUBLE},
                 {1 + 1e-12, DWF_SINGLE},
                 {1 + 1e-6, DWF_FIXED},
                 {1.001, DWF_PRECISIONS},
                 {0, DWF_PRECISIONS}};
    for (int i = 0; i < COUNT(cases); i++) {
        const ref_operator problem = make_problem(dims, standard_action(4));
        double complex *site = problem.links.values + problem.links.count / 4 * 3;
        for (int j = 0; j < 4 * REF_LINK; j++)
            site[j] *= cases[i].factor;
        note(ON_CASE, "case %d", i);
        check(&problem, 3, cases[i].least_rotated);
    }
}

DEFINE_TEST(it_follows_new_links_and_phases)
{
    ref_operator problem = make_problem(dims, standard_action(6));
    rig *r = make_rig(&problem, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
    const ref_field in = ref_fermion(dims, 6, 2);
    for (int turn = 0; turn < 4; turn++) {
        bool rotates;
        note(ON_CASE, "turn %d", turn);
        assert_close(iterated(r, DWF_PLAIN, in, DWF_DOUBLE, DWF_ODD, &rotates),
                     run_matrix(r, DWF_SCHUR_ASYM, DWF_PLAIN, in, DWF_DOUBLE, DWF_ODD),
                     tolerance_of(DWF_DOUBLE));
        assert_that(rotates == (turn < 3));
        if (turn == 1) {
            const dwf_action action = general_action(6);
            assert_ok(dwf_operator_set_action(r->op, &action));
        } else {
            load_links(r->gauge, ref_scale(turn ? 0.9 : 1, ref_links(dims, 5 + turn, 0.3)));
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(the_operator_is_the_same_in_it_on_any_grid),
                                       TEST(its_errors_do_not_add_up_along_t),
                                       TEST(only_a_precision_that_finds_the_links_unitary_uses_it),
                                       TEST(it_follows_new_links_and_phases)};
    return RUN_TESTS(tests, argc, argv);
}
