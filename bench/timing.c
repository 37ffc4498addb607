#include "timing.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#include "op.h"
#include "subset.h"

enum { MIN_BATCHES = 3, MAX_SAMPLES = 4096 };

/* A batch covers this many 5D sites per thread, so that reading the clock costs nothing; or fewer,
 * if a slow core would need more than the whole time for them. */
static const double BATCH_SITES = 2e5, SLOW_SITES_PER_SECOND = 1e7;

double max_over_ranks(dwf_comm *comm, double mine)
{
    const int ranks = dwf_comm_size(comm);
    double all[ranks], largest = mine;
    require(dwf_comm_gather(comm, all, &mine, sizeof mine));
    for (int rank = 0; rank < ranks; rank++)
        largest = fmax(largest, all[rank]);
    return largest;
}

double sum_over_ranks(dwf_comm *comm, double mine)
{
    dwf_sum sum = {0};
    dwf_sum_add(&sum, mine);
    require(dwf_sum_over_ranks(comm, &sum, 1));
    return dwf_sum_value(&sum);
}

double start_sample(const bench_run *run)
{
    require(dwf_comm_barrier(run->info.comm));
    dwf_lattice_reset_counters(run->lattice);
    return omp_get_wtime();
}

bench_sample end_sample(const bench_run *run, double start, double calls)
{
    return (bench_sample){.seconds = omp_get_wtime() - start,
                          .calls = calls,
                          .counters = dwf_lattice_counters(run->lattice)};
}

static bench_sample time_batch(bench_run *run, void (*call)(bench_run *), int calls)
{
    const double start = start_sample(run);
    for (int i = 0; i < calls; i++)
        call(run);
    return end_sample(run, start, calls);
}

static int by_time_per_call(const void *left, const void *right)
{
    const bench_sample *a = left, *b = right;
    const double difference = a->seconds / a->calls - b->seconds / b->calls;
    return (difference > 0) - (difference < 0);
}

static bench_sample median(bench_sample *samples, int count)
{
    qsort(samples, count, sizeof *samples, by_time_per_call);
    return samples[count / 2];
}

static int batch_size(const bench_run *run)
{
    const double threads = sum_over_ranks(run->info.comm, run->info.threads);
    const double sites = fmin(BATCH_SITES, SLOW_SITES_PER_SECOND * run->config->seconds);
    return 1 + (int)fmin(sites * threads / (double)run->sites, 1e4);
}

bench_timing time_op(bench_run *run)
{
    const bench_op *op = run->config->op;
    dwf_comm *comm = run->info.comm;
    bench_sample *samples = new_array(comm, sizeof *samples * 2 * MAX_SAMPLES);
    bench_sample *copies = samples + MAX_SAMPLES;
    const int batch = batch_size(run), least = op->call ? MIN_BATCHES : 1;
    const int most = op->runs_once ? 1 : MAX_SAMPLES;
    if (op->call)
        op->call(run); /* derives the links, and touches the pages */

    const double end = omp_get_wtime() + run->config->seconds;
    int count = 0;
    while (count < least || (count < most && max_over_ranks(comm, omp_get_wtime() - end) < 0)) {
        if (op->copy) {
            copies[count] = time_batch(run, op->copy, batch);
            copies[count].seconds = max_over_ranks(comm, copies[count].seconds);
        }
        samples[count] = op->call ? time_batch(run, op->call, batch) : op->sample(run);
        samples[count].seconds = max_over_ranks(comm, samples[count].seconds);
        count++;
    }
    const bench_timing timing = {median(samples, count),
                                 op->copy ? median(copies, count).seconds / batch : 0, count};
    free(samples);
    return timing;
}
