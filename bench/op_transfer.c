/* Import and export of a whole fermion field, from and to an array of the same precision. */
#include <omp.h>
#include <string.h>

#include "common/fixture.h"
#include "op.h"
#include "subset.h"

static size_t site_reals(const bench_run *run)
{
    return (size_t)run->config->lattice.ls * SPINOR_REALS;
}

static size_t host_bytes(const bench_run *run)
{
    return run->info.local_sites * site_reals(run) * real_bytes(run->config->precision);
}

/* The fixture's counter for the first real of a local site. */
static uint64_t first_counter(const bench_run *run, int64_t site)
{
    int x[4];
    for (int mu = 0; mu < 4; site /= run->info.local_dims[mu++])
        x[mu] = run->info.origin[mu] + (int)(site % run->info.local_dims[mu]);
    return site_number(run->info.dims, x) * site_reals(run);
}

static void fill_host(const bench_run *run, void *array)
{
    const size_t reals = site_reals(run);
#pragma omp parallel for num_threads(run->info.threads) schedule(static)
    for (int64_t site = 0; site < run->info.local_sites; site++) {
        const uint64_t first = first_counter(run, site);
        for (size_t i = 0; i < reals; i++) {
            const double value = fixture_uniform(SOURCE_SEED, first + i);
            if (run->config->precision == DWF_SINGLE)
                ((float *)array)[site * reals + i] = (float)value;
            else
                ((double *)array)[site * reals + i] = value;
        }
    }
}

static void copy_host(bench_run *run)
{
#pragma omp parallel num_threads(run->info.threads)
    {
        const size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
        const size_t begin = host_bytes(run) * thread / threads;
        const size_t end = host_bytes(run) * (thread + 1) / threads;
        memcpy((char *)run->host_copy + begin, (const char *)run->host + begin, end - begin);
    }
}

static void prepare_arrays(bench_run *run, const dwf_fermion *field)
{
    run->sites *= 2;
    run->call_bytes = (int64_t)host_bytes(run) + dwf_fermion_describe(field).bytes;
    run->host = new_array(run->info.comm, host_bytes(run));
    run->host_copy = new_array(run->info.comm, host_bytes(run));
}

static void prepare_import(bench_run *run)
{
    run->out = new_field(run, run->config->precision, DWF_WHOLE);
    prepare_arrays(run, run->out);
    fill_host(run, run->host);
}

static void call_import(bench_run *run)
{
    const dwf_layout layout = {.precision = run->config->precision};
    require(dwf_fermion_import(run->out, &layout, run->host));
}

static bench_verdict check_import(bench_run *run)
{
    run->in = new_fixture_field(run, DWF_WHOLE, SOURCE_SEED);
    return (bench_verdict){relative_distance(run->out, run->in), 0};
}

const bench_op op_import = {.name = "import",
                            .summary = "a whole field from a host array, beside a memcpy",
                            .prepare = prepare_import,
                            .call = call_import,
                            .copy = copy_host,
                            .check = check_import};

static void prepare_export(bench_run *run)
{
    run->in = new_fixture_field(run, DWF_WHOLE, SOURCE_SEED);
    prepare_arrays(run, run->in);
}

static void call_export(bench_run *run)
{
    const dwf_layout layout = {.precision = run->config->precision};
    require(dwf_fermion_export(run->in, &layout, run->host));
}

static bench_verdict check_export(bench_run *run)
{
    fill_host(run, run->host_copy);
    const bool differs = memcmp(run->host, run->host_copy, host_bytes(run)) != 0;
    return (bench_verdict){max_over_ranks(run->info.comm, differs), 0};
}

const bench_op op_export = {.name = "export",
                            .summary = "a whole field to a host array, beside a memcpy",
                            .prepare = prepare_export,
                            .call = call_export,
                            .copy = copy_host,
                            .check = check_export};
