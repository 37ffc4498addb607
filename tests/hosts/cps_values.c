/* CPS's field orders, normalisations and operators, against values from CPS itself. */
#include <string.h>

#include "hosts/host_values.h"

enum { LS = 8, SITES = 6 * 4 * 8 * 12 };
static const char file[] = "cps_shamir8.txt";
static const double m5 = 1.8, mass = 0.05;

typedef struct job {
    dwf_lattice *lattice;
    dwf_operator *op;
    ref_field source;
    bool five_d; /* which checkerboard */
} job;

static job make_job(dwf_action action, bool five_d)
{
    const ref_field links = host_links(1);
    double complex *stored = pool_allocate(links.count, sizeof *stored);
    for (int64_t site = 0; site < SITES; site++) {
        const int64_t place = site / 2 + ref_parity(host_dims, site) * SITES / 2;
        for (int mu = 0; mu < 4; mu++)
            for (int i = 0; i < REF_LINK; i++)
                stored[i / 3 + 3 * (i % 3 + 3 * (mu + 4 * place))] = ref_at(links, site, mu)[i];
    }
    dwf_lattice *lattice = make_lattice(host_dims, (dwf_lattice_params){0});
    dwf_gauge *gauge = make_gauge(lattice, ref_links(host_dims, 0, 0));
    const dwf_layout layout = dwf_layout_cps_links();
    assert_ok(dwf_gauge_import(gauge, &layout, stored));
    action.boundary = dwf_boundary_periodic();
    return (job){lattice, make_operator(gauge, &action), ref_fermion(host_dims, LS, 2), five_d};
}

static dwf_action cps_action(double b, double c)
{
    dwf_action action = dwf_mobius(LS, m5, mass, b, c);
    action.unit_diagonal = true;
    return action;
}

static void copy_checkerboard(const job *j, ref_field field, double complex *stored,
                              dwf_parity parity, bool to_stored)
{
    for (int64_t site = 0; site < SITES; site++)
        for (int s = 0; s < LS; s++) {
            double complex *a = ref_at(field, site, s);
            double complex *b = stored + REF_SPINOR * (site / 2 + s * SITES / 2);
            if ((ref_parity(host_dims, site) + j->five_d * s) % 2 == parity)
                memcpy(to_stored ? b : a, to_stored ? a : b, REF_SPINOR * sizeof *a);
        }
}

static dwf_fermion *make_checkerboard(const job *j, dwf_parity parity)
{
    return make_output(j->lattice, j->five_d ? LS / 2 : LS, DWF_DOUBLE,
                       j->five_d ? DWF_WHOLE : parity);
}

/* Each field passes through an array in CPS's order. */
static dwf_fermion *from_cps(const job *j, ref_field field, dwf_parity parity)
{
    double complex *stored = pool_allocate(field.count / 2, sizeof *stored);
    copy_checkerboard(j, field, stored, parity, true);
    dwf_fermion *ours = make_checkerboard(j, parity);
    const dwf_layout layout = dwf_layout_cps_checkerboard();
    assert_ok(j->five_d ? dwf_shamir5d_import(ours, parity, &layout, stored)
                        : dwf_fermion_import(ours, &layout, stored));
    return ours;
}

static ref_field to_cps(const job *j, const dwf_fermion *ours, dwf_parity parity)
{
    const ref_field field = ref_zero_like(j->source);
    double complex *stored = pool_allocate(field.count / 2, sizeof *stored);
    const dwf_layout layout = dwf_layout_cps_checkerboard();
    assert_ok(j->five_d ? dwf_shamir5d_export(ours, parity, &layout, stored)
                        : dwf_fermion_export(ours, &layout, stored));
    copy_checkerboard(j, field, stored, parity, false);
    return field;
}

/* `matrix` is a dwf_shamir5d_matrix on the 5D checkerboard, and a dwf_matrix on the 4D one. */
static ref_field apply(const job *j, int matrix, dwf_mode mode, ref_field in, dwf_parity from,
                       dwf_parity to)
{
    dwf_fermion *x = from_cps(j, in, from), *y = make_checkerboard(j, to);
    assert_ok(j->five_d ? dwf_shamir5d_apply(j->op, matrix, mode, from, y, x)
                        : dwf_operator_apply(j->op, matrix, mode, y, x));
    return to_cps(j, y, to);
}

static ref_field apply_whole(const job *j, dwf_matrix matrix, dwf_mode mode, ref_field in)
{
    const rig r = {.lattice = j->lattice, .op = j->op};
    return run_matrix(&r, matrix, mode, in, DWF_DOUBLE, DWF_WHOLE);
}

static ref_field solve_whole(const job *j, ref_field source)
{
    dwf_fermion *b = load(j->lattice, source, DWF_DOUBLE, DWF_WHOLE), *x = make_output_like(b);
    assert_ok(dwf_solve(j->op, x, b, &(dwf_solve_params){.tolerance = 1e-13}, NULL));
    return fetch(x);
}

static void check_hops(const job *j, int matrix, double factor, const char *name)
{
    for (int cb = 0; cb < 2; cb++)
        for (int dag = 0; dag < 2; dag++)
            check_line(file, ref_scale(factor, apply(j, matrix, dag, j->source, cb, 1 - cb)),
                       OPERATOR_TOLERANCE, "%s_cb%d_dag%d", name, cb, dag);
}

static void check_preconditioned(const job *j, int matrix, const char *name, const char *suffix)
{
    const char *modes[] = {[DWF_PLAIN] = "m", [DWF_ADJOINT] = "mdag", [DWF_NORMAL] = "mdagm"};
    for (int mode = 0; mode < COUNT(modes); mode++)
        check_line(file, apply(j, matrix, mode, j->source, DWF_ODD, DWF_ODD), OPERATOR_TOLERANCE,
                   "%s_%s%s", name, modes[mode], suffix);
}

DEFINE_TEST(shamir_operators)
{
    const job j = make_job(cps_action(1, 0), true);
    check_line(file, j.source, OPERATOR_TOLERANCE, "source");
    check_hops(&j, DWF_SHAMIR5D_W, 1, "dwf_dslash_4");
    check_hops(&j, DWF_SHAMIR5D_D, 1, "dwf_dslash");
    check_preconditioned(&j, DWF_SHAMIR5D_SCHUR, "dwf", "");
    check_line(file, apply_whole(&j, DWF_M, DWF_PLAIN, j.source), OPERATOR_TOLERANCE, "dwf_mat");
    check_line(file, apply_whole(&j, DWF_M, DWF_ADJOINT, j.source), OPERATOR_TOLERANCE,
               "dwf_matdag");
}

/* The steps of CPS's MatInv. */
DEFINE_TEST(shamir_solution)
{
    const job j = make_job(dwf_shamir(LS, m5, mass), true);
    const double kappa = 1 / (2 * (5 - m5));
    const ref_field prepared = ref_axpy(
        j.source, kappa, apply(&j, DWF_SHAMIR5D_D, DWF_PLAIN, j.source, DWF_EVEN, DWF_ODD));
    dwf_fermion *b = from_cps(
        &j, apply(&j, DWF_SHAMIR5D_SCHUR, DWF_ADJOINT, prepared, DWF_ODD, DWF_ODD), DWF_ODD);
    dwf_fermion *x = make_output_like(b);
    assert_ok(dwf_shamir5d_solve_normal(j.op, x, b, &(dwf_solve_params){.tolerance = 1e-14}, NULL));
    const ref_field odd = to_cps(&j, x, DWF_ODD);
    const ref_field even = ref_axpy(to_cps(&j, from_cps(&j, j.source, DWF_EVEN), DWF_EVEN), kappa,
                                    apply(&j, DWF_SHAMIR5D_D, DWF_PLAIN, odd, DWF_ODD, DWF_EVEN));
    check_line(file, ref_axpy(odd, 1, even), SOLUTION_TOLERANCE, "dwf_inv");
}

DEFINE_TEST(mobius_operators)
{
    const job plain = make_job(dwf_mobius(LS, m5, mass, 1.5, 0.5), false);
    check_hops(&plain, DWF_OFFDIAG, -2, "mobius_dslash_4");
    check_line(file, apply_whole(&plain, DWF_DMINUS, DWF_PLAIN, plain.source), OPERATOR_TOLERANCE,
               "mobius_dminus");
    const job j = make_job(cps_action(1.5, 0.5), false);
    check_preconditioned(&j, DWF_SCHUR_ASYM, "mobius", "_orig");
    check_preconditioned(&j, DWF_SCHUR_LEFT, "mobius", "_sym1");
    check_preconditioned(&j, DWF_SCHUR_RIGHT, "mobius", "_sym2");
    check_line(file, apply_whole(&j, DWF_M, DWF_PLAIN, j.source), OPERATOR_TOLERANCE, "mobius_mat");
}

/* The scale of M cancels against that of dminus. */
DEFINE_TEST(mobius_solution)
{
    const job j = make_job(cps_action(1.5, 0.5), false);
    check_line(file, solve_whole(&j, apply_whole(&j, DWF_DMINUS, DWF_PLAIN, j.source)),
               SOLUTION_TOLERANCE, "mobius_inv");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(shamir_operators), TEST(shamir_solution),
                                       TEST(mobius_operators), TEST(mobius_solution)};
    return RUN_TESTS(tests, argc, argv);
}
