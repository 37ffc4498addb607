/* Field algebra on one parity, checked against plain loops over the fixture's values. */
#include <math.h>

#include "common/fixture.h"
#include "op.h"
#include "subset.h"

static const double AXPY_FACTOR = 0.5;

/* Sums over the components v of a field, with x the source and y the probe. */
enum { DISTANCE2, SOURCE_NORM2, DOT_RE, DOT_IM, SUM_COUNT };

typedef struct plain_sums {
    const bench_run *run;
    double a, b; /* DISTANCE2 is |v - a x - b y|^2, and DOT is <x, v> */
    dwf_sum sums[SUM_COUNT];
} plain_sums;

static void add_site(const int site[4], const double *v, void *user)
{
    plain_sums *plain = user;
    const uint64_t reals = (uint64_t)plain->run->config->lattice.ls * SPINOR_REALS;
    const uint64_t first = site_number(plain->run->info.dims, site) * reals;
    double sums[SUM_COUNT] = {0};
    for (uint64_t i = first; i < first + reals; i += 2, v += 2) {
        const dwf_complex x = {fixture_uniform(SOURCE_SEED, i),
                               fixture_uniform(SOURCE_SEED, i + 1)};
        const dwf_complex y = {fixture_uniform(PROBE_SEED, i), fixture_uniform(PROBE_SEED, i + 1)};
        const double re = v[0] - plain->a * x.re - plain->b * y.re;
        const double im = v[1] - plain->a * x.im - plain->b * y.im;
        sums[DISTANCE2] += re * re + im * im;
        sums[SOURCE_NORM2] += x.re * x.re + x.im * x.im;
        sums[DOT_RE] += x.re * v[0] + x.im * v[1];
        sums[DOT_IM] += x.re * v[1] - x.im * v[0];
    }
    for (int i = 0; i < SUM_COUNT; i++)
        dwf_sum_add(&plain->sums[i], sums[i]);
}

static void sum_plainly(const bench_run *run, const dwf_fermion *v, double a, double b,
                        double sums[SUM_COUNT])
{
    plain_sums plain = {.run = run, .a = a, .b = b};
    require(dwf_fermion_export_sites(v, add_site, &plain, DWF_CALL_SERIAL));
    require(dwf_sum_over_ranks(run->info.comm, plain.sums, SUM_COUNT));
    for (int i = 0; i < SUM_COUNT; i++)
        sums[i] = dwf_sum_value(&plain.sums[i]);
}

/* The distance of run->out from a x + b y, over |x|. */
static double combination_error(const bench_run *run, double a, double b)
{
    double sums[SUM_COUNT];
    sum_plainly(run, run->out, a, b, sums);
    return sqrt(sums[DISTANCE2] / sums[SOURCE_NORM2]);
}

/* The distance of run->value from <x, v>, on the scale that the rounding of such a sum has. */
static bench_verdict check_product(const bench_run *run, const dwf_fermion *v)
{
    double sums[SUM_COUNT];
    sum_plainly(run, v, 0, 0, sums);
    const double distance = hypot(run->value.re - sums[DOT_RE], run->value.im - sums[DOT_IM]);
    const double scale = sqrt(sums[SOURCE_NORM2]) + fabs(sums[DOT_RE]);
    return within_rounding(run->config->precision, distance / scale);
}

static void prepare_norm(bench_run *run)
{
    run->in = new_fixture_field(run, DWF_ODD, SOURCE_SEED);
    run->call_bytes = dwf_fermion_describe(run->in).bytes;
}

static void call_norm(bench_run *run)
{
    require(dwf_fermion_norm2(run->in, &run->value.re));
}

static bench_verdict check_norm(bench_run *run)
{
    return check_product(run, run->in);
}

const bench_op op_norm = {.name = "norm",
                          .summary = "|x|^2",
                          .prepare = prepare_norm,
                          .call = call_norm,
                          .check = check_norm};

static void prepare_dot(bench_run *run)
{
    prepare_norm(run);
    run->out = new_fixture_field(run, DWF_ODD, PROBE_SEED);
    run->call_bytes *= 2;
}

static void call_dot(bench_run *run)
{
    require(dwf_fermion_dot(run->in, run->out, &run->value));
}

static bench_verdict check_dot(bench_run *run)
{
    return check_product(run, run->out);
}

const bench_op op_dot = {.name = "dot",
                         .summary = "<x, y>",
                         .prepare = prepare_dot,
                         .call = call_dot,
                         .check = check_dot};

static void prepare_axpy(bench_run *run)
{
    prepare_dot(run);
    run->call_bytes += dwf_fermion_describe(run->out).bytes;
}

/* The sign alternates. With a real factor, y then takes the same two values again and again, and
 * its rounding errors do not pile up. */
static void call_axpy(bench_run *run)
{
    const dwf_complex a = {run->calls++ % 2 ? -AXPY_FACTOR : AXPY_FACTOR, 0};
    require(dwf_fermion_axpy(run->out, a, run->in));
}

static bench_verdict check_axpy(bench_run *run)
{
    /* After an even number of calls, an axpy that did nothing would pass. */
    if (run->calls % 2 == 0)
        call_axpy(run);
    return within_rounding(run->config->precision, combination_error(run, AXPY_FACTOR, 1));
}

const bench_op op_axpy = {.name = "axpy",
                          .summary = "y = y + a x, with a real",
                          .prepare = prepare_axpy,
                          .call = call_axpy,
                          .check = check_axpy};

static void prepare_convert(bench_run *run)
{
    const bool is_single = run->config->precision == DWF_SINGLE;
    prepare_norm(run);
    run->out = new_field(run, is_single ? DWF_DOUBLE : DWF_SINGLE, DWF_ODD);
    run->call_bytes += dwf_fermion_describe(run->out).bytes;
}

static void call_convert(bench_run *run)
{
    require(dwf_fermion_copy(run->out, run->in));
}

static bench_verdict check_convert(bench_run *run)
{
    return within_rounding(DWF_SINGLE, combination_error(run, 1, 0));
}

const bench_op op_convert = {.name = "convert",
                             .summary = "a copy into the other precision",
                             .prepare = prepare_convert,
                             .call = call_convert,
                             .check = check_convert};
