/* QDP++'s field orders and Chroma's operators, against values from Chroma itself. */
#include <string.h>

#include "hosts/host_values.h"

enum { SITES = 6 * 4 * 8 * 12, MOST_SLICES = 12 };

static const struct recording {
    const char *file, *action;
    int ls, gauge_seed, source_seed;
    double mass, b, c;
} recordings[] = {{"chroma_shamir8.txt", "dwf", 8, 1, 2, 0.05, 1, 0},
                  {"chroma_mobius12.txt", "nef", 12, 3, 4, 0.02, 1.5, 0.5}};

typedef struct job {
    rig rig;
    dwf_layout layout;
    ref_field source;
} job;

/* A multi1d: one allocation for each slice. */
typedef struct multi1d {
    double complex *slices[MOST_SLICES];
} multi1d;

static multi1d to_multi1d(const job *j, ref_field field)
{
    multi1d stored = {0};
    for (int s = 0; s < field.slices; s++) {
        stored.slices[s] = pool_allocate(SITES * field.width, sizeof(double complex));
        for (int64_t site = 0; site < SITES; site++)
            memcpy(stored.slices[s] + j->layout.site_table[site] * field.width,
                   ref_at(field, site, s), field.width * sizeof(double complex));
    }
    return stored;
}

static dwf_fermion *from_qdp(const job *j, ref_field field, dwf_parity parity)
{
    dwf_fermion *ours = make_output(j->rig.lattice, field.slices, DWF_DOUBLE, parity);
    const multi1d stored = to_multi1d(j, field);
    assert_ok(dwf_fermion_import(ours, &j->layout, stored.slices));
    return ours;
}

static ref_field to_qdp(const job *j, const dwf_fermion *ours)
{
    const ref_field field = ref_zero(host_dims, dwf_fermion_describe(ours).ls, REF_SPINOR);
    multi1d stored = to_multi1d(j, field);
    assert_ok(dwf_fermion_export(ours, &j->layout, stored.slices));
    for (int s = 0; s < field.slices; s++)
        for (int64_t site = 0; site < SITES; site++)
            memcpy(ref_at(field, site, s),
                   stored.slices[s] + j->layout.site_table[site] * REF_SPINOR,
                   REF_SPINOR * sizeof(double complex));
    return field;
}

/* QDP++'s cb2 order, or its cb3d order, in which t runs fastest. */
static const int64_t *site_table(bool cb3d)
{
    int64_t *table = pool_allocate(SITES, sizeof *table);
    const int64_t space = SITES / host_dims[3];
    for (int64_t site = 0; site < SITES; site++) {
        const int t = ref_coord(host_dims, site, 3), parity = ref_parity(host_dims, site);
        table[site] = cb3d ? (parity + t) % 2 * SITES / 2 + t + host_dims[3] * (site % space / 2)
                           : parity * SITES / 2 + site / 2;
    }
    return table;
}

static job make_job(const struct recording *r, bool cb3d)
{
    ref_operator problem = {ref_links(host_dims, 0, 0),
                            dwf_mobius(r->ls, 1.8, r->mass, r->b, r->c)};
    problem.action.boundary = dwf_boundary_periodic();
    const rig *made = make_rig(&problem, (dwf_lattice_params){0});
    const job j = {*made, dwf_layout_qdp(DWF_DOUBLE, site_table(cb3d)),
                   ref_fermion(host_dims, r->ls, r->source_seed)};
    const multi1d links = to_multi1d(&j, host_links(r->gauge_seed));
    assert_ok(dwf_gauge_import(j.rig.gauge, &j.layout, links.slices));
    return j;
}

static ref_field apply(const job *j, dwf_matrix matrix, dwf_mode mode, dwf_parity from)
{
    dwf_fermion *out =
        make_output(j->rig.lattice, j->source.slices, DWF_DOUBLE, parity_after(matrix, mode, from));
    assert_ok(apply_matrix(&j->rig, matrix, mode, out, from_qdp(j, j->source, from)));
    return to_qdp(j, out);
}

static void check_operators(const struct recording *r, const job *j, dwf_mode mode)
{
    static const struct {
        const char *name;
        dwf_matrix matrix;
        dwf_parity from;
    } blocks[] = {{"unprec", DWF_M, DWF_WHOLE}, {"prec", DWF_SCHUR_ASYM, DWF_ODD},
                  {"ee", DWF_DIAG, DWF_EVEN},   {"eeinv", DWF_DIAG_INVERSE, DWF_EVEN},
                  {"eo", DWF_OFFDIAG, DWF_ODD}, {"oe", DWF_OFFDIAG, DWF_EVEN}};
    const char *sign = mode == DWF_PLAIN ? "plus" : "minus";
    const size_t mark = pool_mark();
    for (int i = 0; i < COUNT(blocks); i++)
        check_line(r->file, apply(j, blocks[i].matrix, mode, blocks[i].from), OPERATOR_TOLERANCE,
                   "%s_%s_%s", r->action, blocks[i].name, sign);
    for (int cb = 0; cb < 2; cb++)
        check_line(r->file, ref_scale(-2, apply(j, REF_HOP, mode, 1 - cb)), OPERATOR_TOLERANCE,
                   "dslash_%s_cb%d", sign, cb);
    check_line(r->file, apply(j, DWF_DMINUS, mode, DWF_WHOLE), OPERATOR_TOLERANCE, "nef_dminus_%s",
               sign);
    pool_release(mark);
}

DEFINE_TEST(operators)
{
    for (int i = 0; i < COUNT(recordings); i++) {
        const job j = make_job(&recordings[i], i == 0);
        check_operators(&recordings[i], &j, DWF_PLAIN);
        check_operators(&recordings[i], &j, DWF_ADJOINT);
    }
}

DEFINE_TEST(solutions)
{
    const dwf_solve_params params = {.tolerance = 1e-13, .rule = DWF_RULE_GLOBAL};
    for (const struct recording *r = recordings; r < recordings + COUNT(recordings); r++) {
        const job j = make_job(r, false);
        dwf_fermion *b = from_qdp(&j, j.source, DWF_WHOLE), *x = make_output_like(b);
        assert_ok(dwf_solve(j.rig.op, x, b, &params, NULL));
        check_line(r->file, to_qdp(&j, x), SOLUTION_TOLERANCE, "%s_solve", r->action);

        b = from_qdp(&j, ref_fermion(host_dims, 1, r->source_seed), DWF_WHOLE);
        x = make_output_like(b);
        assert_ok(dwf_solve_physical(j.rig.op, x, NULL, b, &params, NULL));
        check_line(r->file, to_qdp(&j, x), SOLUTION_TOLERANCE, "%s_qprop4", r->action);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {TEST(operators), TEST(solutions)};
    return RUN_TESTS(tests, argc, argv);
}
