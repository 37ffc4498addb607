/* Running a method of krylov.h. These calls have the contracts of their namesakes in search.h. */
#ifndef DWF_SOLVER_KRYLOV_RUN_H
#define DWF_SOLVER_KRYLOV_RUN_H

#include "solver/krylov.h"

dwf_status dwf_krylov_create(dwf_krylov *k, const dwf_krylov_method *method, dwf_linear *op,
                             const dwf_problem *problem, const dwf_solve_params *params,
                             const dwf_fermion *like);
void dwf_krylov_destroy(dwf_krylov *k);
int64_t dwf_krylov_bytes(const dwf_krylov_method *method, dwf_equation equation,
                         const dwf_solve_params *params, const dwf_fermion *like);

dwf_status dwf_krylov_set_residual(dwf_krylov *k, const dwf_fermion *residual, double factor,
                                   double rescaled);

/* Columns whose |r| is at most `target` rest. */
dwf_status dwf_krylov_step(dwf_krylov *k, double target, bool stop);

/* |r|^2 of the worst column. */
double dwf_krylov_rr(const dwf_krylov *k);

dwf_terms dwf_krylov_take_correction(dwf_krylov *k);

#endif
