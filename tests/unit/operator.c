/* Every matrix, and the maps between 4D and 5D, against the reference. */
#include <math.h>

#include "harness/rig.h"

static const int *const small = standard_dims;
static const int smallest[] = {2, 2, 2, 2};

static void check_physical_maps(const ref_operator *problem)
{
    const int ls = problem->action.ls;
    const ref_field eta = ref_fermion(problem->links.dims, 1, 3);
    const ref_field psi = ref_fermion(problem->links.dims, ls, 4);
    const ref_field imported = ref_import_physical(problem, eta);
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *r = make_rig(problem, (dwf_lattice_params){.isa = k.isa, .threads = 1});
        note(ON_CALL, "maps between 4D and 5D, Ls %d, precision %d", ls, k.precision);
        const dwf_fermion *in4 = load(r->lattice, eta, k.precision, DWF_WHOLE);
        const dwf_fermion *in5 = load(r->lattice, psi, k.precision, DWF_WHOLE);
        dwf_fermion *out4 = make_output_like(in4), *out5 = make_output_like(in5);
        assert_ok(dwf_import_physical(r->op, out5, in4));
        assert_close(fetch(out5), imported, sqrt(ls) * tolerance_of(k.precision));
        assert_ok(dwf_export_physical(r->op, out4, in5));
        assert_close(fetch(out4), ref_round(ref_export_physical(psi), k.precision), 0);
        if (ls % 2) {
            assert_refused(dwf_export_midpoint(r->op, out4, in5), "odd");
            continue;
        }
        assert_ok(dwf_export_midpoint(r->op, out4, in5));
        assert_close(fetch(out4), ref_round(ref_export_midpoint(psi), k.precision), 0);
    }
}

static void check_action(const int dims[4], dwf_action action, dwf_matrix best_form)
{
    const size_t mark = pool_mark();
    const ref_operator problem = make_problem(dims, action);
    const rig *r = make_rig(&problem, (dwf_lattice_params){.threads = 1});
    dwf_fermion *x = make_output(r->lattice, action.ls, DWF_DOUBLE, DWF_ODD);
    assert_int_equal(dwf_operator_best_form(r->op), best_form);
    for (dwf_matrix matrix = DWF_M; matrix < REF_HOP; matrix++)
        if (best_form == DWF_SCHUR_BALANCED ||
            (matrix != DWF_B_INVERSE && matrix != DWF_SCHUR_BALANCED))
            check_matrix(&problem, matrix);
        else
            assert_refused(apply_matrix(r, matrix, DWF_PLAIN, make_output_like(x), x), "B^-1");
    check_physical_maps(&problem);
    pool_release(mark);
}

DEFINE_TEST(every_ls_with_constant_coefficients)
{
    for (int ls = 1; ls && ls <= 128; ls = next_ls(ls))
        check_action(smallest, standard_action(ls), DWF_SCHUR_BALANCED);
}

DEFINE_TEST(every_ls_with_complex_coefficients)
{
    for (int ls = 1; ls; ls = next_ls(ls))
        check_action(smallest, general_action(ls), DWF_SCHUR_BALANCED);
}

static dwf_action varying_real_action(int ls)
{
    dwf_action action = general_action(ls);
    for (int s = 0; s < ls; s++)
        action.b[s].im = action.c[s].im = 0;
    return action;
}

DEFINE_TEST(every_kind_of_action)
{
    const dwf_action mobius = standard_action(12), general = general_action(10);
    const dwf_action actions[] = {
        dwf_shamir(8, 1.8, 0.04),        dwf_shamir(7, 1, 0),
        dwf_mobius(6, 1.8, 0, 2, 1),     dwf_mobius(5, 1.4, -0.02, 1.5, 0.5),
        dwf_mobius(9, 2, 0.1, 1.5, 0.5), /* A is diagonal */
        dwf_shamir(16, 3.5, 0.1),        /* A^-1 decays slowly */
        dwf_pauli_villars(&mobius),      dwf_pauli_villars(&general),
        varying_real_action(11)};
    for (int i = 0; i < COUNT(actions); i++) {
        note(ON_CASE, "action %d", i);
        check_action(small, actions[i], DWF_SCHUR_BALANCED);
    }
}

DEFINE_TEST(actions_whose_b_is_near_singular_lack_only_the_balanced_form)
{
    dwf_action one_bad_slice = general_action(7);
    one_bad_slice.c[3] = (dwf_complex){0, 1.5};
    const dwf_action actions[] = {dwf_mobius(5, 1.4, -0.02, 1, 1),
                                  dwf_mobius(8, 1.8, 0.1, 0.5, 1.5), /* A^-1 grows along s */
                                  dwf_mobius(6, 1.8, 3, 1.5, 0.5), one_bad_slice};
    for (int i = 0; i < COUNT(actions); i++) {
        note(ON_CASE, "action %d", i);
        check_action(small, actions[i], DWF_SCHUR_RIGHT);
    }
}

DEFINE_TEST(actions_hold_what_they_were_given)
{
    const dwf_complex b[] = {{1, 2}, {3, 4}}, c[] = {{5, 6}, {7, 8}};
    const dwf_action zmobius = dwf_zmobius(2, 1.7, 0.1, b, c);
    const struct {
        dwf_action action;
        double mass;
        double complex last_b, last_c;
    } cases[] = {{dwf_shamir(2, 1.7, 0.1), 0.1, 1, 0},
                 {dwf_mobius(2, 1.7, 0.1, 1.5, 0.5), 0.1, 1.5, 0.5},
                 {zmobius, 0.1, 3 + 4 * I, 7 + 8 * I},
                 {dwf_pauli_villars(&zmobius), 1, 3 + 4 * I, 7 + 8 * I}};
    for (int i = 0; i < COUNT(cases); i++) {
        const dwf_action *a = &cases[i].action;
        assert_that(a->ls == 2 && a->m5 == 1.7 && a->mass == cases[i].mass);
        assert_that(ref_complex(a->b[1]) == cases[i].last_b);
        assert_that(ref_complex(a->c[1]) == cases[i].last_c);
        for (int mu = 0; mu < 4; mu++) {
            assert_that(ref_complex(a->boundary.phases[mu]) == (mu == 3 ? -1 : 1));
            assert_that(ref_complex(dwf_boundary_periodic().phases[mu]) == 1);
        }
    }
}

DEFINE_TEST(adjoints_are_adjoints)
{
    const ref_operator problem = make_problem(small, general_action(10));
    const ref_field u = ref_fermion(small, 10, 3), v = ref_fermion(small, 10, 4);
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *r = make_rig(&problem, (dwf_lattice_params){.isa = k.isa});
        for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix++)
            for (dwf_parity from = DWF_EVEN; from <= DWF_WHOLE; from++) {
                if (!is_defined(matrix, DWF_PLAIN, from))
                    continue;
                const ref_field xv = run_matrix(r, matrix, DWF_PLAIN, v, k.precision, from);
                const ref_field xu = run_matrix(r, matrix, DWF_ADJOINT, u, k.precision,
                                                parity_after(matrix, DWF_PLAIN, from));
                /* The product of two random fields is about the norm of one. */
                assert_near(ref_dot(u, xv), ref_dot(xu, v),
                            tolerance_of(k.precision) / 10 * ref_norm(xv));
            }
    }
}

DEFINE_TEST(in_place_works_for_diagonal_blocks_and_is_refused_elsewhere)
{
    const ref_operator problem = make_problem(small, general_action(13));
    const ref_field in = ref_fermion(small, 13, 2);
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *r = make_rig(&problem, (dwf_lattice_params){.isa = k.isa});
        for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix++)
            for (dwf_mode mode = DWF_PLAIN; mode <= DWF_NORMAL; mode++) {
                const dwf_parity parity = is_defined(matrix, mode, DWF_WHOLE) ? DWF_WHOLE : DWF_ODD;
                dwf_fermion *x = load(r->lattice, in, k.precision, parity);
                ref_field want = fetch(x);
                if (matrix == DWF_DIAG || matrix == DWF_DIAG_INVERSE || matrix == DWF_B_INVERSE) {
                    want = run_matrix(r, matrix, mode, in, k.precision, parity);
                    assert_ok(apply_matrix(r, matrix, mode, x, x));
                } else if (is_defined(matrix, mode, parity)) {
                    assert_refused(apply_matrix(r, matrix, mode, x, x), "same field");
                }
                assert_that(same_bits(fetch(x), want));
            }
    }
}

static void check_as_new(const rig *r)
{
    const rig *fresh = make_rig(&r->ref, (dwf_lattice_params){0});
    const ref_field in = ref_fermion(small, r->ref.action.ls, 2);
    const dwf_action held = dwf_operator_action(r->op);
    assert_that(held.ls == r->ref.action.ls && held.mass == r->ref.action.mass);
    for (dwf_precision precision = DWF_DOUBLE; precision <= DWF_SINGLE; precision++)
        assert_that(
            same_bits(run_matrix(r, DWF_SCHUR_ASYM, DWF_NORMAL, in, precision, DWF_ODD),
                      run_matrix(fresh, DWF_SCHUR_ASYM, DWF_NORMAL, in, precision, DWF_ODD)));
}

DEFINE_TEST(a_changed_operator_equals_a_new_one)
{
    const ref_operator problem = make_problem(small, standard_action(8));
    rig *r = make_rig(&problem, (dwf_lattice_params){0});
    check_as_new(r);
    assert_ok(dwf_operator_set_mass(r->op, r->ref.action.mass = 0.5));
    check_as_new(r);
    load_links(r->gauge, r->ref.links = ref_links(small, 9, 0.3));
    check_as_new(r);
    const dwf_action actions[] = {general_action(8), general_action(13), dwf_shamir(4, 1.8, 0.1)};
    for (int i = 0; i < COUNT(actions); i++) {
        r->ref.action = actions[i];
        assert_ok(dwf_operator_set_action(r->op, &actions[i]));
        check_as_new(r);
    }
    const dwf_action singular = dwf_shamir(6, 4, -1);
    assert_refused(dwf_operator_set_action(r->op, &singular), "singular");
    assert_refused(dwf_operator_set_mass(r->op, NAN), "mass");
    check_as_new(r);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(every_ls_with_constant_coefficients),
        TEST(every_ls_with_complex_coefficients),
        TEST(every_kind_of_action),
        TEST(actions_whose_b_is_near_singular_lack_only_the_balanced_form),
        TEST(actions_hold_what_they_were_given),
        TEST(adjoints_are_adjoints),
        TEST(in_place_works_for_diagonal_blocks_and_is_refused_elsewhere),
        TEST(a_changed_operator_equals_a_new_one)};
    return RUN_TESTS(tests, argc, argv);
}
