#include "harness/transcript.h"

#include <string.h>

#include "harness/solves.h"

enum { MAX_LINES = 64 };

struct transcript {
    int count;
    struct line {
        const char *kind;
        int number;
        const void *data;
        size_t bytes;
        bool is_field; /* which fetch has already given to every rank */
    } lines[MAX_LINES];
};

static void add_line(transcript *t, struct line line)
{
    assert_that(t->count < MAX_LINES);
    t->lines[t->count++] = line;
}

/* Room for results, which the caller fills. */
static void *add_values(transcript *t, const char *kind, int number, int doubles)
{
    void *values = pool_allocate(doubles, sizeof(double));
    add_line(t, (struct line){kind, number, values, doubles * sizeof(double), false});
    return values;
}

static void add_field(transcript *t, const char *kind, int number, const dwf_fermion *field)
{
    const ref_field values = fetch(field);
    add_line(
        t, (struct line){kind, number, values.values, values.count * sizeof *values.values, true});
}

/* Each matrix once as itself and once as an adjoint or a normal operator, on changing parities. */
static void record_matrices(transcript *t, const rig *r, dwf_fermion *out, const dwf_fermion *in)
{
    for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix++)
        for (int turn = 0; turn < 2; turn++) {
            const dwf_mode other = (REF_HOP - matrix) % 2 ? DWF_NORMAL : DWF_ADJOINT;
            const dwf_mode mode = turn ? other : DWF_PLAIN;
            const dwf_parity half = turn ? DWF_EVEN : DWF_ODD;
            const dwf_parity parity = is_defined(matrix, mode, DWF_WHOLE) ? DWF_WHOLE : half;
            dwf_fermion *part = dwf_fermion_part(out, parity);
            assert_ok(apply_matrix(r, matrix, mode, part, dwf_fermion_part(in, parity)));
            add_field(t, turn ? "adjoint of matrix" : "matrix", matrix, part);
        }
}

static void record_sums(transcript *t, const rig *r, dwf_fermion *x, const dwf_fermion *y)
{
    const int times = r->ref.links.dims[3], ls = r->ref.action.ls;
    assert_ok(dwf_fermion_axpby(x, (dwf_complex){0.3, -0.7}, x, (dwf_complex){1.1, 0.2}, y));
    add_field(t, "axpby", 0, x);
    assert_ok(dwf_fermion_norm2(x, add_values(t, "norm2", 0, 1)));
    assert_ok(dwf_fermion_norm2_by_time(x, add_values(t, "norm2 by time", 0, times)));
    assert_ok(dwf_fermion_norm2_by_column(x, add_values(t, "norm2 by column", 0, ls)));
    assert_ok(dwf_fermion_dot(x, y, add_values(t, "dot", 0, 2)));
    assert_ok(dwf_fermion_dot_by_time(x, y, add_values(t, "dot by time", 0, 2 * times)));
    assert_ok(dwf_fermion_dot_by_column(x, y, add_values(t, "dot by column", 0, 2 * ls)));
    assert_ok(dwf_gauge_plaquette(r->gauge, add_values(t, "plaquette", 0, 1)));
    assert_ok(dwf_gauge_link_trace(r->gauge, add_values(t, "link trace", 0, 1)));
}

static void record_solves(transcript *t, const rig *r, ref_field source, dwf_precision precision,
                          int iterations)
{
    const dwf_solve_params params = {.tolerance = 1e-9,
                                     .max_iterations = iterations,
                                     .precision = precision == DWF_SINGLE ? DWF_SOLVE_MIXED
                                                                          : DWF_SOLVE_DOUBLE};
    for (int i = 0; i <= SYSTEM_USER; i++) {
        const solve_call call = prepare_solve(r, &systems[i], source, DWF_DOUBLE);
        dwf_solve_stats stats;
        assert_fails(call_solver(&call, &params, &stats), iterations ? DWF_LIMIT_REACHED : DWF_OK,
                     "");
        const double outcome[] = {stats.iterations, stats.residual, stats.slice_residual};
        memcpy(add_values(t, "stats of system", i, COUNT(outcome)), outcome, sizeof outcome);
        add_field(t, "solution of system", i, call.x);
    }
}

transcript *record(const rig *r, dwf_precision precision, int iterations)
{
    transcript *t = pool_allocate(1, sizeof *t);
    const ref_field source = ref_fermion(r->ref.links.dims, r->ref.action.ls, 2);
    const dwf_fermion *in = load(r->lattice, source, precision, DWF_WHOLE);
    dwf_fermion *out = make_output_like(in);
    note(ON_CALL, "transcript with Ls %d, precision %d", source.slices, precision);
    record_matrices(t, r, out, in);
    record_sums(t, r, out, in);
    record_solves(t, r, source, precision, iterations);
    return t;
}

void check_same_transcript(const transcript *got, const transcript *want)
{
    assert_int_equal(got->count, want->count);
    for (int i = 0; i < got->count; i++) {
        const struct line *a = &got->lines[i], *b = &want->lines[i];
        if (a->bytes != b->bytes || memcmp(a->data, b->data, a->bytes) != 0)
            fail_at(HERE, "the bits differ: %s %d", a->kind, a->number);
    }
}

dwf_lattice_info check_same_as_one_process(const ref_operator *problem, dwf_lattice_params params,
                                           dwf_precision precision, int iterations)
{
    const size_t mark = pool_mark();
    const bool is_first = dwf_comm_rank(params.comm) == 0;
    const dwf_lattice_params alone = {.isa = params.isa, .threads = 1};
    const transcript *want =
        is_first ? record(make_rig(problem, alone), precision, iterations) : NULL;
    const rig *r = make_rig(problem, params);
    const transcript *got = record(r, precision, iterations);
    if (want)
        check_same_transcript(got, want);
    for (int i = 0; i < got->count; i++)
        if (!got->lines[i].is_field)
            assert_that(same_on_all_ranks(params.comm, got->lines[i].data, got->lines[i].bytes));
    const dwf_lattice_info info = dwf_lattice_describe(r->lattice);
    pool_release(mark);
    return info;
}
