#include "common/fields.h"

#include <omp.h>
#include <stdlib.h>

#include "common/fixture.h"
#include "common/program.h"

enum { LINK_REALS = 18, SPINOR_REALS = 24 };

typedef struct fixture {
    const int *dims;
    uint64_t seed;
    double eps;
    int ls;
    dwf_sum *sums; /* FINGERPRINT_SIZE for each thread */
} fixture;

int64_t site_number(const int dims[4], const int x[4])
{
    return x[0] + dims[0] * (x[1] + dims[1] * (x[2] + (int64_t)dims[2] * x[3]));
}

static void make_links(const int x[4], double *values, void *user)
{
    const fixture *job = user;
    uint64_t n = site_number(job->dims, x);
    for (int mu = 0; mu < 4; mu++, values += LINK_REALS)
        fixture_link(job->seed, job->eps, n, mu, (double(*)[3][2])values);
}

dwf_status fill_gauge(dwf_gauge *gauge, uint64_t seed, double eps)
{
    dwf_lattice_info lattice = dwf_lattice_describe(dwf_gauge_lattice(gauge));
    fixture job = {.dims = lattice.dims, .seed = seed, .eps = eps};
    return dwf_gauge_import_sites(gauge, make_links, &job, DWF_CALL_THREADED);
}

static void make_spinors(const int x[4], double *values, void *user)
{
    const fixture *job = user;
    uint64_t n = site_number(job->dims, x);
    for (int s = 0; s < job->ls; s++)
        for (int i = 0; i < SPINOR_REALS; i++)
            *values++ = fixture_fermion(job->seed, n, job->ls, s, i / 6, i / 2 % 3, i % 2);
}

dwf_status fill_fermion(dwf_fermion *field, uint64_t seed)
{
    dwf_fermion_info shape = dwf_fermion_describe(field);
    dwf_lattice_info lattice = dwf_lattice_describe(shape.lattice);
    fixture job = {.dims = lattice.dims, .seed = seed, .ls = shape.ls};
    return dwf_fermion_import_sites(field, make_spinors, &job, DWF_CALL_THREADED);
}

/* A site is summed in one order, and the sites exactly. */
static void add_site(const int x[4], const double *values, void *user)
{
    const fixture *job = user;
    uint64_t n = site_number(job->dims, x);
    double site[FINGERPRINT_SIZE] = {0};
    for (int s = 0; s < job->ls; s++)
        for (int i = 0; i < SPINOR_REALS / 2; i++, values += 2)
            fixture_fingerprint_add(site, n, job->ls, s, i / 3, i % 3, values[0], values[1]);
    dwf_sum *mine = job->sums + (size_t)FINGERPRINT_SIZE * omp_get_thread_num();
    for (int k = 0; k < FINGERPRINT_SIZE; k++)
        dwf_sum_add(&mine[k], site[k]);
}

dwf_status take_fingerprint(const dwf_fermion *field, double fingerprint[FINGERPRINT_SIZE])
{
    dwf_fermion_info shape = dwf_fermion_describe(field);
    dwf_lattice_info lattice = dwf_lattice_describe(shape.lattice);
    int count = FINGERPRINT_SIZE * lattice.threads;
    fixture job = {.dims = lattice.dims, .ls = shape.ls, .sums = allocate(count, sizeof(dwf_sum))};

    dwf_status status = dwf_fermion_export_sites(field, add_site, &job, DWF_CALL_THREADED);
    for (int i = FINGERPRINT_SIZE; i < count; i++)
        dwf_sum_merge(&job.sums[i % FINGERPRINT_SIZE], &job.sums[i]);
    if (status == DWF_OK)
        status = dwf_sum_over_ranks(lattice.comm, job.sums, FINGERPRINT_SIZE);
    for (int k = 0; k < FINGERPRINT_SIZE; k++)
        fingerprint[k] = dwf_sum_value(&job.sums[k]);
    free(job.sums);
    return status;
}

double scaled_difference(double difference, double scale)
{
    return difference == 0 ? 0 : fabs(difference / scale);
}

double worse_of(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

double fingerprint_distance(const double found[FINGERPRINT_SIZE],
                            const double expected[FINGERPRINT_SIZE])
{
    double distance = scaled_difference(found[0] - expected[0], expected[0]);
    for (int k = 1; k < FINGERPRINT_SIZE; k++)
        distance = worse_of(distance, scaled_difference(found[k] - expected[k], sqrt(expected[0])));
    return distance;
}
