/* Multi-shift CG: systems with larger shifts ride on the iteration of the smallest one, whose
 * residuals are parallel to theirs.
 *
 * A rider's x and p are combinations of its last stored p and the residuals since. Only the factors
 * are updated in each iteration, and the fields once for a block of them. */
#ifndef DWF_SOLVER_RIDERS_H
#define DWF_SOLVER_RIDERS_H

#include "solver/cg.h"

enum { DWF_RIDER_BLOCK = DWF_MOST_TERMS - 2 };

typedef struct dwf_rider {
    /* Set by the caller. */
    double extra_shift, tolerance;
    dwf_fermion *result;

    int64_t iterations;
    bool is_active, has_fields;
    dwf_fermion *x, *p;
    double zeta, previous_zeta;
    /* Of the stored p, and then of each residual of the block. */
    double x_factors[1 + DWF_RIDER_BLOCK], p_factors[1 + DWF_RIDER_BLOCK];
    int used_residuals;
} dwf_rider;

typedef struct dwf_riders {
    dwf_rider *list;
    int count, active, residual_count;
    dwf_fermion *residuals[DWF_RIDER_BLOCK];
    double previous_alpha;
} dwf_riders;

/* `list` and `count` are set. Collective. A failed one can be destroyed. */
dwf_status dwf_riders_create(dwf_riders *riders, const dwf_fermion *like);
void dwf_riders_destroy(dwf_riders *riders);
int64_t dwf_riders_bytes(int count, dwf_precision results, const dwf_fermion *like);

/* dwf_cg_step, with the riders. The residuals of `cg`, times `unit`, are relative to |b|. */
dwf_status dwf_riders_step(dwf_riders *riders, dwf_cg *cg, bool stop, double unit);

/* Ends the ride where it is, and sets each result for a source of that norm. */
dwf_status dwf_riders_finish(dwf_riders *riders, double source_norm);

#endif
