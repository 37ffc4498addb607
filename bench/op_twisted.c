/* The twisted-mass Schur operator, on Ls columns. */
#include "links.h"
#include "op.h"
#include "subset.h"

/* The time does not depend on them. */
static const double KAPPA = 0.125, MU = 0.05;

static void prepare_twisted(bench_run *run)
{
    const dwf_twisted_action action = dwf_twisted_mass(KAPPA, MU);
    load_links(run);
    require(dwf_twisted_create(&run->twisted, run->gauge, &action));
    run->in = new_fixture_field(run, DWF_ODD, SOURCE_SEED);
    run->out = new_field(run, run->config->precision, DWF_ODD);
}

static void call_twisted(bench_run *run)
{
    const dwf_mode mode = run->config->adjoint ? DWF_ADJOINT : DWF_PLAIN;
    require(dwf_twisted_apply(run->twisted, DWF_SCHUR_ASYM, mode, run->out, run->in));
}

/* Against A - F A^-1 F from its blocks, in double precision. */
static bench_verdict check_twisted(bench_run *run)
{
    const dwf_mode mode = run->config->adjoint ? DWF_ADJOINT : DWF_PLAIN;
    dwf_fermion *want = new_double_copy(run, run->in), *even = new_field(run, DWF_DOUBLE, DWF_EVEN);
    dwf_fermion *odd = new_field(run, DWF_DOUBLE, DWF_ODD);
    require(dwf_twisted_apply(run->twisted, DWF_OFFDIAG, mode, even, want));
    require(dwf_twisted_apply(run->twisted, DWF_DIAG_INVERSE, mode, even, even));
    require(dwf_twisted_apply(run->twisted, DWF_OFFDIAG, mode, odd, even));
    require(dwf_twisted_apply(run->twisted, DWF_DIAG, mode, want, want));
    require(dwf_fermion_axpy(want, (dwf_complex){-1, 0}, odd));
    require(dwf_fermion_copy(odd, run->out));
    const double distance = relative_distance(odd, want);
    dwf_fermion_destroy(odd);
    dwf_fermion_destroy(even);
    dwf_fermion_destroy(want);
    return within_rounding(run->config->precision, distance);
}

const bench_op op_twisted = {.name = "twisted",
                             .summary = "the twisted-mass Schur operator on Ls columns: two hops",
                             .prepare = prepare_twisted,
                             .call = call_twisted,
                             .check = check_twisted,
                             .hops = 2};
