/* The iteration that refine.c drives: the fused CG of cg.h, or a method of krylov.h. It works on a
 * correction, one iteration at a time, all in one precision. */
#ifndef DWF_SOLVER_SEARCH_H
#define DWF_SOLVER_SEARCH_H

#include "solver/krylov.h"
#include "solver/riders.h"

typedef struct dwf_search {
    const dwf_linear *op;
    dwf_precision precision;
    dwf_cg cg;
    dwf_krylov krylov; /* in use if it has a method */
} dwf_search;

/* Refuses a method that needs what the problem's operator lacks. */
dwf_status dwf_search_check(const dwf_solve_params *params, const dwf_problem *problem,
                            bool has_shifts);

/* NULL for the fused CG. */
const dwf_krylov_method *dwf_search_method(const dwf_solve_params *params,
                                           const dwf_problem *problem);

/* Collective. A zeroed or failed one can be destroyed. */
dwf_status dwf_search_create(dwf_search *search, dwf_linear *op, const dwf_problem *problem,
                             const dwf_solve_params *params, bool has_riders,
                             const dwf_fermion *like);
void dwf_search_destroy(dwf_search *search);

/* For a built-in operator's problem with one column. */
int64_t dwf_search_bytes(dwf_equation equation, const dwf_solve_params *params, bool has_riders,
                         const dwf_fermion *like);

/* Sets r = factor times `residual`, which is in double precision. With `rescaled` 0 the search
 * starts afresh. Otherwise it goes on, and the new r is on `rescaled` times the old scale. */
dwf_status dwf_search_set_residual(dwf_search *search, const dwf_fermion *residual, double factor,
                                   double rescaled, double shift);

typedef struct dwf_step_request {
    double unit;   /* r times this is relative to |b| */
    double target; /* relative to |b| */
    bool smooths;  /* from now on, if the search can */
    bool stop;
} dwf_step_request;

/* DWF_STOPPED if `stop` is set on any rank; DWF_STALLED or DWF_NOT_FINITE, without a message, if
 * the step breaks down. The correction is sound in every case. */
dwf_status dwf_search_step(dwf_search *search, dwf_riders *riders, dwf_step_request request);

/* |r| of the worst column: of the last iterate, or of the smoothed one if there is one. */
double dwf_search_residual(const dwf_search *search, bool smoothed);
bool dwf_search_has_smoothed(const dwf_search *search);

/* The correction since it was last taken, plus `lags` times the smoothed iterate's lag. */
dwf_status dwf_search_take_correction(dwf_search *search, double lags, dwf_terms *terms);

#endif
