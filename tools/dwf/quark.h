/* The twelve solves of a quark propagator, and the correlators that come from them. */
#ifndef TOOL_QUARK_H
#define TOOL_QUARK_H

#include "progress.h"

enum { QUARK_COLUMNS = 12, MAX_HISTORY = 256 };

/* All zeros is a point at the origin. */
typedef struct quark_source {
    bool is_wall; /* Z2 noise on the time slice site[3] */
    int site[4];
    uint64_t seed;
    double smear_width; /* 0: none */
    int smear_steps;    /* 0: the library's choice */
} quark_source;

typedef struct quark_job {
    const dwf_action *action;
    quark_source source;
    dwf_solve_params solve;    /* its tolerance is not 0 */
    double tolerated_residual; /* see forgive_stall */
    bool keep_columns;
    progress *meter;   /* optional; the job is one of its units */
    const char *label; /* for the meter */
} quark_job;

/* The residuals after 0, stride, 2 stride, ... iterations. */
typedef struct history {
    int64_t stride;
    int count;
    double residuals[MAX_HISTORY];
} history;

/* For a monitor to call. A history starts with a stride of 1. */
void extend_history(history *kept, const dwf_progress *now);

typedef struct quark_result {
    int times;
    /* By distance from the source's time. For a wall they are divided by its number of sites,
     * which makes them estimates of a point's. j5q is NULL for odd Ls. */
    double *pion, *j5q;
    dwf_fermion *columns[QUARK_COLUMNS]; /* if the job keeps them */
    dwf_solve_stats stats[QUARK_COLUMNS];
    int slowest; /* the column with the most iterations */
    history slowest_history;
} quark_result;

/* Every time slice meets the tolerance. After a failure the result is all zeros. */
dwf_status solve_quark(const quark_job *job, const dwf_gauge *gauge, quark_result *result);
void quark_result_free(quark_result *result);

/* DWF_OK for a solve that stalled short of its tolerance, but within `tolerated_residual`. */
dwf_status forgive_stall(dwf_status status, const dwf_solve_stats *stats,
                         double tolerated_residual);

#endif
