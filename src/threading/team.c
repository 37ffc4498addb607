#include "threading/team.h"

#include <omp.h>
#include <string.h>

#include "threading/fpu.h"

/* Turns of the flattened loop for each thread: enough to share a remainder evenly. */
enum { TURNS_PER_THREAD = 64 };

/* What the threads of one job share. */
typedef struct run {
    const dwf_team *team;
    const dwf_job *job;
    dwf_status status;
    double packed, bulk_done, arrived, boundary_begun;
} run;

typedef struct worker {
    const run *run;
    int thread, threads;
    dwf_sum *sums;
    bool polls; /* the master does, while messages travel */
} worker;

static void work_on(worker *self, const dwf_phase *phase, int64_t begin, int64_t end)
{
    const dwf_job *job = self->run->job;
    const int64_t step = job->poll_items > 0 ? job->poll_items : 1;
    for (; self->polls && begin < end; begin += step) {
        phase->work(job->context, begin, end - begin < step ? end : begin + step, self->sums);
        self->polls = !dwf_exchange_poll(job->exchange);
    }
    if (begin < end)
        phase->work(job->context, begin, end, self->sums);
}

/* Where part `part` of `parts` begins. Their sizes differ by one at most. */
static int64_t part_start(const dwf_range *range, int64_t part, int64_t parts)
{
    const int64_t count = range->end - range->begin, remainder = count % parts;
    return range->begin + part * (count / parts) + (part < remainder ? part : remainder);
}

static void work_on_part(worker *self, const dwf_phase *phase, int64_t part, int64_t parts)
{
    work_on(self, phase, part_start(&phase->range, part, parts),
            part_start(&phase->range, part + 1, parts));
}

static void take_turn(worker *self, const dwf_phase *phase, bool by_slice, int turn, int turns)
{
    if (by_slice)
        work_on(self, phase, phase->range.slice_starts[turn], phase->range.slice_starts[turn + 1]);
    else
        work_on_part(self, phase, turn, turns);
}

/* Shares a phase among the threads, with no barrier. A master that is late takes what is left. */
static void share(worker *self, const dwf_phase *phase, bool master_is_late)
{
    const dwf_schedule schedule = self->run->team->schedule;
    if (phase->range.begin == phase->range.end)
        return;
    if (schedule == DWF_SCHEDULE_EXPLICIT || self->threads == 1) {
        if (self->thread >= master_is_late)
            work_on_part(self, phase, self->thread - master_is_late,
                         self->threads - master_is_late);
        return;
    }
    const bool by_slice = schedule == DWF_SCHEDULE_OUTER && phase->range.slice_starts;
    const int turns = by_slice ? phase->range.slices : TURNS_PER_THREAD * self->threads;
    if (master_is_late) {
#pragma omp for schedule(dynamic) nowait
        for (int turn = 0; turn < turns; turn++)
            take_turn(self, phase, by_slice, turn, turns);
        return;
    }
#pragma omp for schedule(static) nowait
    for (int turn = 0; turn < turns; turn++)
        take_turn(self, phase, by_slice, turn, turns);
}

/* A lone thread is in no region of ours, and must not wait on the host's. */
static void meet(const worker *self)
{
    dwf_fence_streaming_stores();
    if (self->threads > 1) {
#pragma omp barrier
    }
}

static void await_messages(run *shared)
{
    shared->status = dwf_exchange_wait(shared->job->exchange);
    shared->arrived = omp_get_wtime();
}

static void exchange_behind_bulk(worker *self, run *shared)
{
    const dwf_job *job = shared->job;
    const bool is_master = self->thread == 0;
    const bool overlaps = shared->team->overlap != DWF_OVERLAP_NONE;
    const bool dedicated = shared->team->overlap == DWF_OVERLAP_DEDICATED && self->threads > 1;

    if (is_master)
        dwf_exchange_post(job->exchange);
    share(self, &job->pack, false);
    meet(self);
    if (is_master) {
        shared->packed = omp_get_wtime();
        dwf_exchange_start(job->exchange);
        self->polls = overlaps && !dedicated;
        if (!self->polls)
            await_messages(shared);
    }
    if (!overlaps)
        meet(self);

    share(self, &job->bulk, dedicated);
    self->polls = false;
    if (self->thread == dedicated)
        shared->bulk_done = omp_get_wtime();
    if (is_master && overlaps && !dedicated)
        await_messages(shared);
    meet(self);
}

static void run_thread(run *shared, int thread, int threads)
{
    const dwf_job *job = shared->job;
    dwf_sum sums[job->sum_count + 1];
    memset(sums, 0, job->sum_count * sizeof *sums);
    worker self = {.run = shared, .thread = thread, .threads = threads, .sums = sums};
    const dwf_fpu_mode callers_mode = dwf_fpu_enter();
    if (job->runs_user_code)
        dwf_fpu_leave(callers_mode);

    if (job->exchange)
        exchange_behind_bulk(&self, shared);
    else
        share(&self, &job->bulk, false);
    if (thread == 0)
        shared->boundary_begun = omp_get_wtime();
    if (shared->status == DWF_OK)
        share(&self, &job->boundary, false);

    dwf_fence_streaming_stores();
    dwf_fpu_leave(callers_mode);
    if (job->sum_count > 0) {
#pragma omp critical(dwf_sums)
        for (int i = 0; i < job->sum_count; i++)
            dwf_sum_merge(&job->sums[i], &sums[i]);
    }
}

int dwf_team_size(const dwf_team *team)
{
    if (omp_get_active_level() >= omp_get_max_active_levels())
        return 1;
    return team->threads > 0 ? team->threads : omp_get_max_threads();
}

/* Waiting counts only while there was nothing else to do. */
static dwf_job_times divide_time(const run *done, double start, double end)
{
    const double idle_from =
        done->team->overlap == DWF_OVERLAP_NONE ? done->packed : done->bulk_done;
    const double wait = done->arrived > idle_from ? done->arrived - idle_from : 0;
    const double boundary_begun = done->job->exchange ? done->boundary_begun : end;
    return (dwf_job_times){.pack = done->packed - start,
                           .bulk = boundary_begun - done->packed - wait,
                           .wait = wait,
                           .boundary = end - boundary_begun};
}

dwf_status dwf_team_run(const dwf_team *team, const dwf_job *job, dwf_job_times *times)
{
    const double start = omp_get_wtime();
    run shared = {team, job, DWF_OK, start, start, start, start};
    const int threads = dwf_team_size(team);
    if (threads == 1) {
        run_thread(&shared, 0, 1);
    } else {
#pragma omp parallel num_threads(threads)
        run_thread(&shared, omp_get_thread_num(), omp_get_num_threads());
    }
    if (times)
        *times = divide_time(&shared, start, omp_get_wtime());
    return shared.status;
}

void dwf_team_for(const dwf_team *team, int64_t count, dwf_work work, const void *context)
{
    const dwf_job job = {.context = context, .bulk = {work, {.end = count}}};
    dwf_team_run(team, &job, NULL);
}
