/* Multi-shift CG: systems with larger shifts ride on the iteration of the smallest one, whose
 * residuals are parallel to theirs. Each is a track on that iteration's backlog. */
#ifndef DWF_SOLVER_RIDERS_H
#define DWF_SOLVER_RIDERS_H

#include "solver/cg.h"

typedef struct dwf_rider {
    /* Set by the caller. */
    double extra_shift, tolerance;
    dwf_fermion *result;

    int64_t iterations;
    double zeta, previous_zeta; /* its residual over the leader's */
    dwf_track track;
} dwf_rider;

typedef struct dwf_riders {
    dwf_rider *list;
    int count, active;
    double previous_alpha;
} dwf_riders;

/* Whether finishing each after a ride in single precision would cost more than a ride in double.
 * That takes more than so many, with results in double. `list` and `count` are set. */
enum { DWF_RIDERS_ALWAYS_IN_SINGLE = 3 };
bool dwf_riders_prefer_double(const dwf_riders *riders);

/* `list` and `count` are set. Collective. A failed one can be destroyed. */
dwf_status dwf_riders_create(dwf_riders *riders, dwf_cg *cg);
void dwf_riders_destroy(dwf_riders *riders);
int64_t dwf_riders_bytes(int count, dwf_precision results, const dwf_fermion *like);

/* Follows the step that `cg` has just made, whose residuals, times `unit`, are relative to |b|. */
void dwf_riders_follow(dwf_riders *riders, const dwf_cg *cg, double unit);

/* Ends the ride where it is, and sets each result for a source of that norm. */
dwf_status dwf_riders_finish(dwf_riders *riders, dwf_cg *cg, double source_norm);

#endif
