/* The hop, and what new links add to the next one. */
#include <math.h>

#include "links.h"
#include "op.h"
#include "plain_hop.h"
#include "subset.h"

static dwf_mode hop_mode(const bench_run *run)
{
    return run->config->adjoint ? DWF_ADJOINT : DWF_PLAIN;
}

static void prepare_hop(bench_run *run)
{
    load_links(run);
    require(dwf_hop_create(&run->hop, run->gauge, dwf_boundary_periodic()));
    run->in = new_fixture_field(run, DWF_ODD, SOURCE_SEED);
    run->out = new_field(run, run->config->precision, DWF_EVEN);
}

static void call_hop(bench_run *run)
{
    require(dwf_hop_apply(run->hop, hop_mode(run), run->out, run->in));
}

/* <probe, H in> = <H^+ probe, in> involves every site, so it notices one that was left out. */
static double adjoint_error(const bench_run *run)
{
    dwf_fermion *probe = new_fixture_field(run, DWF_EVEN, PROBE_SEED);
    dwf_fermion *back = new_field(run, run->config->precision, DWF_ODD);
    dwf_complex left, right;
    require(dwf_hop_apply(run->hop, run->config->adjoint ? DWF_PLAIN : DWF_ADJOINT, back, probe));
    require(dwf_fermion_dot(probe, run->out, &left));
    require(dwf_fermion_dot(back, run->in, &right));
    dwf_fermion_destroy(back);
    dwf_fermion_destroy(probe);
    return hypot(left.re - right.re, left.im - right.im) / norm(run->out);
}

static bench_verdict check_hop(bench_run *run)
{
    const double plain_error = plain_hop_error(run, hop_mode(run), run->out);
    return within_rounding(run->config->precision, worse_of(plain_error, adjoint_error(run)));
}

const bench_op op_hop = {.name = "hop",
                         .summary = "H from odd to even sites",
                         .prepare = prepare_hop,
                         .call = call_hop,
                         .check = check_hop,
                         .hops = 1};

static size_t link_reals(const bench_run *run)
{
    return (size_t)run->info.local_sites * 4 * LINK_REALS;
}

static void prepare_links(bench_run *run)
{
    prepare_hop(run);
    run->host = new_array(run->info.comm, link_reals(run) * sizeof(double));
    require(dwf_gauge_export(run->gauge, NULL, run->host));
    call_hop(run);
}

static bench_sample sample_links(bench_run *run)
{
    /* Each sample's links differ from all before, so that a stale copy fails the check. */
    double *links = run->host;
    for (size_t i = 0; i < link_reals(run); i++)
        links[i] *= 0.999;

    double start = start_sample(run);
    call_hop(run);
    const double hop_seconds = end_sample(run, start, 1).seconds;
    start = start_sample(run);
    require(dwf_gauge_import(run->gauge, NULL, links));
    call_hop(run);
    const double seconds = end_sample(run, start, 1).seconds;
    return (bench_sample){.seconds = fmax(seconds - hop_seconds, 0), .calls = 1};
}

static bench_verdict check_links(bench_run *run)
{
    const double *links = run->host;
    double trace = 0, loaded_trace = 0;
    for (size_t i = 0; i < link_reals(run); i += LINK_REALS)
        trace += links[i] + links[i + 8] + links[i + 16];
    trace = sum_over_ranks(run->info.comm, trace) / (12.0 * (double)run->info.sites);
    require(dwf_gauge_link_trace(run->gauge, &loaded_trace));

    bench_verdict verdict = check_hop(run);
    verdict.error = worse_of(verdict.error, fabs(trace - loaded_trace));
    return verdict;
}

const bench_op op_links = {.name = "links",
                           .summary = "importing new links, and what that adds to the next hop",
                           .prepare = prepare_links,
                           .sample = sample_links,
                           .check = check_links};
