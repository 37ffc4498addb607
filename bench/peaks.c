/* Compiled with -ffp-contract=fast, so that the loops below use FMAs where their target has them.
 */
#include "peaks.h"

#include <math.h>
#include <omp.h>
#include <string.h>

#include "binding.h"
#include "subset.h"
#include "timing.h"

/* Enough chains to cover the latency of two FMA units, and few enough for sixteen registers. */
enum { CHAINS = 12, FMA_STEPS = 1 << 21, TRIALS = 4 };
enum { LINE_WORDS = 8, READ_STREAMS = 4, LEAST_THREAD_MIB = 32, LEAST_HOST_MIB = 512 };

/* Volatile, so that the compiler can neither work out a loop's result nor drop the loop. */
static volatile const double half = 0.5;
static _Thread_local volatile double sink;

#define EACH_CHAIN _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++)

#define RETURN_FLOPS_OF_LOOP(real, bytes)                                                          \
    typedef real vector __attribute__((vector_size(bytes)));                                       \
    const vector factor = (real)half + (vector){0};                                                \
    vector chains[CHAINS], total = {0};                                                            \
    EACH_CHAIN chains[i] = factor * (real)i;                                                       \
    for (int step = 0; step < FMA_STEPS; step++)                                                   \
        EACH_CHAIN chains[i] = chains[i] * factor + factor;                                        \
    EACH_CHAIN total += chains[i];                                                                 \
    for (size_t lane = 0; lane < (bytes) / sizeof(real); lane++)                                   \
        sink = total[lane];                                                                        \
    return 2.0 * CHAINS * FMA_STEPS * (bytes) / sizeof(real)

static double portable_double(void)
{
    RETURN_FLOPS_OF_LOOP(double, 16);
}

static double portable_single(void)
{
    RETURN_FLOPS_OF_LOOP(float, 16);
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) static double avx2_double(void)
{
    RETURN_FLOPS_OF_LOOP(double, 32);
}

__attribute__((target("avx2,fma"))) static double avx2_single(void)
{
    RETURN_FLOPS_OF_LOOP(float, 32);
}

__attribute__((target("avx512f"))) static double avx512_double(void)
{
    RETURN_FLOPS_OF_LOOP(double, 64);
}

__attribute__((target("avx512f"))) static double avx512_single(void)
{
    RETURN_FLOPS_OF_LOOP(float, 64);
}
#endif

static double (*const FMA_LOOPS[][2])(void) = {
    [DWF_ISA_PORTABLE] = {portable_double, portable_single},
#ifdef __x86_64__
    [DWF_ISA_AVX2] = {avx2_double, avx2_single},
    [DWF_ISA_AVX512] = {avx512_double, avx512_single},
#endif
};

typedef struct peak_job {
    dwf_comm *comm;
    int threads;
    double (*fma_loop)(void);
    uint64_t *words;
    size_t thread_words;
} peak_job;

/* Returns the flops or bytes of the calling thread's share. */
typedef double (*peak_work)(const peak_job *job);

static double best_rate(const peak_job *job, peak_work work, int trials)
{
    double best = 0;
    for (int trial = 0; trial < trials; trial++) {
        double amount = 0;
        require(dwf_comm_barrier(job->comm));
        const double start = omp_get_wtime();
#pragma omp parallel num_threads(job->threads) reduction(+ : amount)
        amount += work(job);
        require(dwf_comm_barrier(job->comm)); /* ranks that share a core take turns */
        const double seconds = max_over_ranks(job->comm, omp_get_wtime() - start);
        best = fmax(best, 1e-9 * sum_over_ranks(job->comm, amount) / seconds);
    }
    return best;
}

static double multiply_and_add(const peak_job *job)
{
    return job->fma_loop();
}

double measure_peak_gflops(dwf_comm *comm, int threads, dwf_isa isa, dwf_precision precision)
{
    const peak_job job = {.comm = comm, .threads = threads, .fma_loop = FMA_LOOPS[isa][precision]};
    return best_rate(&job, multiply_and_add, 4 * TRIALS);
}

static uint64_t *own_words(const peak_job *job)
{
    return job->words + job->thread_words * omp_get_thread_num();
}

static double touch_words(const peak_job *job)
{
    memset(own_words(job), 1, job->thread_words * sizeof *job->words);
    return 0;
}

/* One word brings in its whole line, so the rate does not depend on the vector width. */
static double read_words(const peak_job *job)
{
    const uint64_t *words = own_words(job);
    const size_t length = job->thread_words / READ_STREAMS;
    uint64_t total = 0;
    for (size_t i = 0; i < length; i += LINE_WORDS)
        for (int stream = 0; stream < READ_STREAMS; stream++)
            total += words[stream * length + i];
    sink = (double)total;
    return (double)(job->thread_words * sizeof *words);
}

static double copy_words(const peak_job *job)
{
    uint64_t *words = own_words(job);
    const size_t length = job->thread_words / 2;
    memcpy(words + length, words, length * sizeof *words);
    return (double)(job->thread_words * sizeof *words);
}

double measure_peak_gbs(dwf_comm *comm, int threads)
{
    const int host_threads = view_host(comm, threads).ranks * threads;
    const size_t mebibytes = (size_t)fmax(LEAST_THREAD_MIB, (double)LEAST_HOST_MIB / host_threads);
    peak_job job = {.comm = comm, .threads = threads};
    job.thread_words = (mebibytes << 20) / sizeof *job.words;
    job.words = new_array(comm, job.thread_words * sizeof *job.words * threads);
    best_rate(&job, touch_words, 1);
    const double reading = best_rate(&job, read_words, TRIALS);
    const double copying = best_rate(&job, copy_words, TRIALS);
    free(job.words);
    return fmax(reading, copying);
}
