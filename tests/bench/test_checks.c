/* Each op's check accepts the library's result, and rejects one that is wrong at a single site. */
#include <string.h>

#include "op.h"
#include "plain_hop.h"
#include "support/ranks.h"

static bench_config small_config(const bench_op *op, dwf_precision precision)
{
    return (bench_config){.op = op,
                          .lattice = {.dims = {4, 4, 6, 8}, .ls = 6, .comm = test_comm()},
                          .precision = precision,
                          .seconds = 1e-9,
                          .mass = 0.1,
                          .m5 = 1.8,
                          .b = 1.5,
                          .c = 0.5,
                          .tolerance = 1e-6,
                          .shifts = 3};
}

static void run_op(bench_run *run, const bench_config *config)
{
    run_open(run, config);
    config->op->prepare(run);
    time_op(run);
}

/* One real of one site of each parity. */
static void spike_site(const int x[4], double *values, void *ls)
{
    memset(values, 0, sizeof *values * SPINOR_REALS * *(int *)ls);
    values[7] = x[0] < 2 && x[1] == 3 && x[2] == 5 && x[3] == 6;
}

static void add_spike(const bench_run *run, dwf_fermion *field)
{
    dwf_fermion_info shape = dwf_fermion_describe(field);
    dwf_fermion *spike = new_field(run, shape.precision, shape.parity);
    assert_int_equal(dwf_fermion_import_sites(spike, spike_site, &shape.ls, DWF_CALL_SERIAL),
                     DWF_OK);
    assert_int_equal(dwf_fermion_axpy(field, (dwf_complex){1, 0}, spike), DWF_OK);
    dwf_fermion_destroy(spike);
}

static void spoil_result(bench_run *run)
{
    const bench_op *op = run->config->op;
    if (op == &op_norm || op == &op_dot)
        run->value.re *= 1.01;
    else if (op == &op_export)
        *(char *)run->host ^= dwf_comm_rank(test_comm()) == dwf_comm_size(test_comm()) - 1;
    else
        add_spike(run, op == &op_multishift ? run->shifts[1].x : run->out);
}

static bool passes(const bench_config *config, bool spoiled)
{
    bench_run run;
    run_op(&run, config);
    if (spoiled)
        spoil_result(&run);
    const bench_verdict verdict = config->op->check(&run);
    run_close(&run);
    return verdict.error <= verdict.bound;
}

static void checks_tell_right_from_wrong(void **state)
{
    (void)state;
    for (const bench_op *const *op = all_ops; *op; op++)
        for (int precision = 0; precision < ((*op)->mixed_precision ? 1 : 2); precision++) {
            const bench_config config = small_config(*op, precision);
            if (!passes(&config, false))
                fail_msg("%s, precision %d: a right result is rejected", (*op)->name, precision);
            if (passes(&config, true))
                fail_msg("%s, precision %d: a wrong result passes", (*op)->name, precision);
        }
}

/* The adjoint identity alone would hold for a hop with the sign of every gamma matrix reversed. */
static void plain_hop_tells_the_adjoint_apart(void **state)
{
    (void)state;
    for (int adjoint = 0; adjoint < 2; adjoint++) {
        bench_config config = small_config(&op_hop, DWF_DOUBLE);
        config.adjoint = adjoint;
        bench_run run;
        run_op(&run, &config);
        assert_true(plain_hop_error(&run, adjoint ? DWF_ADJOINT : DWF_PLAIN, run.out) < 1e-14);
        assert_true(plain_hop_error(&run, adjoint ? DWF_PLAIN : DWF_ADJOINT, run.out) > 1e-2);
        run_close(&run);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(checks_tell_right_from_wrong),
                                       cmocka_unit_test(plain_hop_tells_the_adjoint_apart)};
    return RUN_TESTS(tests, argc, argv);
}
