/* Conjugate gradients on a correction, one iteration at a time, all in one precision.
 * refine.c decides when to stop, and keeps the solution and the true residual. */
#ifndef DWF_SOLVER_CG_H
#define DWF_SOLVER_CG_H

#include "dirac/linear.h"
#include "solver/backlog.h"

typedef enum dwf_equation {
    DWF_EQUATION_GENERAL,  /* A x = b, by CG on A A^+ u = b with x = A^+ u: r is b - A x itself */
    DWF_EQUATION_NORMAL,   /* (A^+ A + shift) x = b */
    DWF_EQUATION_POSITIVE, /* (A + shift) x = b */
} dwf_equation;

typedef struct dwf_cg {
    dwf_linear *op;
    dwf_equation equation;
    double shift;

    /* q is A p, or A^+ p for a general A, which needs no p: there x moves along q. */
    dwf_fermion *r, *q;
    const dwf_fermion *last_q; /* q itself, or where the backlog keeps it */
    dwf_track own;             /* the correction, and p */
    dwf_backlog backlog;
    bool r_was_anticipated, r_was_replaced;
    double rr, previous_rr;
    double alpha, last_beta; /* of the last step */
    double beta; /* as the next step applies it: 0 at a start; it includes any change of scale */

    /* Smoothing keeps the combination of the iterates that has the least residual. It lies
     * `lag_factor` times `lag` behind the last one. */
    dwf_fermion *lag;
    double lag_factor, inverse_rr_sum; /* the sum is 0 while smoothing is off */
} dwf_cg;

/* Collective. A zeroed or failed one can be destroyed. */
dwf_status dwf_cg_create(dwf_cg *cg, dwf_linear *op, dwf_equation equation, bool has_riders,
                         const dwf_fermion *like);
void dwf_cg_destroy(dwf_cg *cg);
int64_t dwf_cg_bytes(dwf_equation equation, bool has_riders, const dwf_fermion *like);

/* Sets r = factor times `residual`, which is in double precision. With `rescaled` 0 the search
 * starts afresh. Otherwise it goes on, and the new r is on `rescaled` times the old scale. */
dwf_status dwf_cg_set_residual(dwf_cg *cg, const dwf_fermion *residual, double factor,
                               double rescaled);

/* DWF_STOPPED if `stop` is set on any rank; DWF_STALLED or DWF_NOT_FINITE, without a message, if
 * the step breaks down. The correction is sound in every case. Any riders follow, and then the
 * caller clears a backlog that has reached DWF_LONGEST_BACKLOG. A shorter one clears itself. */
dwf_status dwf_cg_step(dwf_cg *cg, bool stop);

void dwf_cg_start_smoothing(dwf_cg *cg);

/* |r|^2 of the smoothed iterate, or of the last one while smoothing is off. */
double dwf_cg_smoothed_rr(const dwf_cg *cg);

/* Once the backlog is clear: the correction since it was last taken, plus `lags` times the smoothed
 * iterate's lag. */
dwf_terms dwf_cg_take_correction(dwf_cg *cg, double lags);

#endif
