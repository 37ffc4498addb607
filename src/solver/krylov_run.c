#include "solver/krylov_run.h"

#include <math.h>

#include "core/memory.h"
#include "core/status.h"

static int directions(const dwf_krylov_method *method, const dwf_solve_params *params)
{
    return method->restarts ? params->restart : 1;
}

static bool lifts(const dwf_krylov_method *method, dwf_equation equation,
                  const dwf_solve_params *params)
{
    return params->normal_equations && equation == DWF_EQUATION_GENERAL && !method->needs_adjoint;
}

dwf_status dwf_krylov_create(dwf_krylov *k, const dwf_krylov_method *method, dwf_linear *op,
                             const dwf_problem *problem, const dwf_solve_params *params,
                             const dwf_fermion *like)
{
    *k = (dwf_krylov){.columns = dwf_problem_columns(problem),
                      .restart = directions(method, params),
                      .method = method,
                      .op = op,
                      .squares = problem->equation == DWF_EQUATION_NORMAL,
                      .lifts = lifts(method, problem->equation, params)};
    k->scalars = dwf_allocate_zeroed((int64_t)method->scalars * k->restart, sizeof *k->scalars,
                                     "a solver's scalars");
    DWF_TRY(dwf_comm_agree(like->lattice->comm, dwf_allocated(k->scalars)));
    DWF_TRY(op->prepare(op, like));
    DWF_TRY(dwf_fermion_create_like(&k->r, like));
    DWF_TRY(dwf_fermion_create_like(&k->x, like));
    for (int i = 0; i < method->fields * k->restart; i++)
        DWF_TRY(dwf_fermion_create_like(&k->fields[i], like));
    dwf_krylov_flush(k);
    return k->squares || k->lifts ? dwf_fermion_create_like(&k->between, like) : DWF_OK;
}

void dwf_krylov_destroy(dwf_krylov *k)
{
    dwf_fermion_destroy(k->r);
    dwf_fermion_destroy(k->x);
    dwf_fermion_destroy(k->between);
    for (int i = 0; i < 2 * DWF_MAX_RESTART; i++)
        dwf_fermion_destroy(k->fields[i]);
    dwf_free(k->scalars);
    *k = (dwf_krylov){0};
}

int64_t dwf_krylov_bytes(const dwf_krylov_method *method, dwf_equation equation,
                         const dwf_solve_params *params, const dwf_fermion *like)
{
    const int64_t count = directions(method, params);
    const bool has_between = equation == DWF_EQUATION_NORMAL || lifts(method, equation, params);
    return (2 + has_between + count * method->fields) *
               (dwf_fermion_describe(like).bytes + 3 * (int64_t)sizeof *like) +
           count * method->scalars * (int64_t)sizeof(dwf_scalar);
}

static dwf_status measure_r(dwf_krylov *k)
{
    dwf_scalar rr;
    dwf_krylov_real_dot(k, &rr, k->r, k->r);
    dwf_krylov_flush(k);
    DWF_TRY(k->status);
    for (int c = 0; c < k->columns; c++) {
        if (!isfinite(creal(rr.at[c])))
            return DWF_NOT_FINITE;
        k->rr.at[c] = rr.at[c];
    }
    return DWF_OK;
}

dwf_status dwf_krylov_set_residual(dwf_krylov *k, const dwf_fermion *residual, double factor,
                                   double rescaled)
{
    k->status = DWF_OK;
    k->wants_stop = false;
    k->scale = rescaled != 0 ? k->scale / rescaled : 1;
    k->steps = rescaled != 0 ? k->steps : 0;
    residual = dwf_linear_rotated(k->op, &k->sweep, residual, false);
    dwf_fermion *scaled = dwf_sweep_temporary(&k->sweep, residual);
    dwf_sweep_combine(&k->sweep, scaled, DWF_TERMS({factor * k->scale, residual}));
    dwf_krylov_copy(k, k->r, scaled);
    const dwf_scalar estimate = k->rr;
    DWF_TRY(measure_r(k));
    /* A column that ran ahead of the others may have fallen further than its precision allows. */
    for (int c = 0; c < k->columns; c++)
        k->goes_on[c] =
            k->goes_on[c] && rescaled != 0 && creal(k->rr.at[c]) <= 4 * creal(estimate.at[c]);
    return DWF_OK;
}

dwf_status dwf_krylov_step(dwf_krylov *k, double target, bool stop)
{
    k->wants_stop = stop;
    for (int c = 0; c < k->columns; c++) {
        k->is_active[c] = sqrt(creal(k->rr.at[c])) > target * k->scale;
        k->goes_on[c] = k->goes_on[c] && k->is_active[c];
    }
    k->method->iterate(k);
    for (int c = 0; c < k->columns; c++)
        k->goes_on[c] = k->is_active[c];
    k->steps++;
    return measure_r(k);
}

double dwf_krylov_rr(const dwf_krylov *k)
{
    double worst = 0;
    for (int c = 0; c < k->columns; c++)
        worst = fmax(worst, creal(k->rr.at[c]));
    return worst / (k->scale * k->scale);
}

dwf_terms dwf_krylov_take_correction(dwf_krylov *k)
{
    dwf_terms terms = {0};
    dwf_terms_add(&terms, k->has_x / k->scale, k->x);
    k->has_x = false;
    return terms;
}
