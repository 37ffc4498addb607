/* Running a function over ranges of sites on OpenMP threads. It knows no kernel. */
#ifndef DWF_THREADING_TEAM_H
#define DWF_THREADING_TEAM_H

#include "comm/exchange.h"
#include "dwf/lattice.h"
#include "dwf/sum.h"

typedef struct dwf_team {
    int threads; /* 0: omp_get_max_threads() */
    dwf_schedule schedule;
    dwf_overlap overlap;
} dwf_team;

/* The items from `begin` up to `end`. DWF_SCHEDULE_OUTER loops over time slices, and slice i holds
 * the items from slice_starts[i] up to slice_starts[i + 1]. Items that have no slices (NULL) are
 * shared out as under DWF_SCHEDULE_COLLAPSED. */
typedef struct dwf_range {
    int64_t begin, end;
    const int64_t *slice_starts;
    int slices;
} dwf_range;

/* Works on the items from `begin` up to `end`. `sums` are this thread's own. */
typedef void (*dwf_work)(const void *context, int64_t begin, int64_t end, dwf_sum *sums);

typedef struct dwf_phase {
    dwf_work work; /* may be NULL for an empty range */
    dwf_range range;
} dwf_phase;

/* With an exchange: pack fills its send buffer, bulk runs while the messages travel, and boundary
 * runs when they have arrived. Without one, pack is left out. */
typedef struct dwf_job {
    const void *context;
    dwf_phase pack, bulk, boundary;
    dwf_exchange *exchange;
    int64_t poll_items;  /* of the bulk, between two polls: some tens of microseconds of work */
    dwf_sum *sums;       /* the threads' sums are added to these; this rank only */
    int sum_count;       /* at most some hundreds, since each thread has its own on its stack */
    bool runs_user_code; /* keep the threads' floating-point mode as it is */
} dwf_job;

typedef struct dwf_job_times {
    double pack, bulk, wait, boundary;
} dwf_job_times;

int dwf_team_size(const dwf_team *team);

/* Threads round to nearest and flush denormals meanwhile, and fence their streaming stores. Only
 * the exchange can fail. `times` may be NULL. */
dwf_status dwf_team_run(const dwf_team *team, const dwf_job *job, dwf_job_times *times);

/* The job that is only a bulk of `count` items. */
void dwf_team_for(const dwf_team *team, int64_t count, dwf_work work, const void *context);

#endif
