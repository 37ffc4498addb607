#include "run.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "subset.h"

void run_open(bench_run *run, const bench_config *config)
{
    *run = (bench_run){.config = config, .extras = json_object()};
    require(dwf_lattice_create(&run->lattice, &config->lattice));
    run->info = dwf_lattice_describe(run->lattice);
    run->sites = run->info.sites / 2 * config->lattice.ls;
}

void run_close(bench_run *run)
{
    json_decref(run->extras);
    free(run->host);
    free(run->host_copy);
    for (int i = 0; i < DWF_MAX_SHIFTS; i++)
        dwf_fermion_destroy(run->shifts[i].x);
    dwf_fermion_destroy(run->in);
    dwf_fermion_destroy(run->out);
    dwf_operator_destroy(run->dirac);
    dwf_twisted_destroy(run->twisted);
    dwf_hop_destroy(run->hop);
    dwf_gauge_destroy(run->gauge);
    dwf_lattice_destroy(run->lattice);
}

dwf_fermion *new_field(const bench_run *run, dwf_precision precision, dwf_parity parity)
{
    dwf_fermion *field = NULL;
    require(dwf_fermion_create(&field, run->lattice, run->config->lattice.ls, precision, parity));
    return field;
}

dwf_fermion *new_fixture_field(const bench_run *run, dwf_parity parity, uint64_t seed)
{
    dwf_fermion *field = new_field(run, run->config->precision, parity);
    require(fill_fermion(field, seed));
    return field;
}

dwf_fermion *new_double_copy(const bench_run *run, const dwf_fermion *field)
{
    dwf_fermion *copy = new_field(run, DWF_DOUBLE, dwf_fermion_describe(field).parity);
    require(dwf_fermion_copy(copy, field));
    return copy;
}

void *new_array(dwf_comm *comm, size_t bytes)
{
    const size_t page = (size_t)2 << 20, rounded = (bytes / page + 1) * page;
    void *array = aligned_alloc(page, rounded);
    if (dwf_comm_agree(comm, array ? DWF_OK : DWF_ERROR_MEMORY) != DWF_OK)
        give_up(fail(EXIT_FAILURE, "out of memory for an array of %zu bytes", bytes));
    madvise(array, rounded, MADV_HUGEPAGE);
    return array;
}

size_t real_bytes(dwf_precision precision)
{
    return precision == DWF_SINGLE ? sizeof(float) : sizeof(double);
}

double norm(const dwf_fermion *field)
{
    double norm2 = 0;
    require(dwf_fermion_norm2(field, &norm2));
    return sqrt(norm2);
}

double relative_distance(dwf_fermion *a, const dwf_fermion *b)
{
    require(dwf_fermion_axpy(a, (dwf_complex){-1, 0}, b));
    return norm(a) / norm(b);
}

bench_verdict within_rounding(dwf_precision precision, double error)
{
    return (bench_verdict){error, precision == DWF_SINGLE ? 1e-5 : 1e-12};
}
