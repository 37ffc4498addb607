#include "solver/search.h"

#include <math.h>

#include "core/status.h"
#include "solver/krylov_run.h"

/* The fused CG has one set of scalars, and needs the adjoint of a general operator. */
const dwf_krylov_method *dwf_search_method(const dwf_solve_params *params,
                                           const dwf_problem *problem)
{
    const bool has_columns = dwf_problem_columns(problem) > 1;
    switch (params->method) {
    case DWF_METHOD_CGNE: return &dwf_cgne;
    case DWF_METHOD_CGNR: return &dwf_cgnr;
    case DWF_METHOD_BICGSTAB: return &dwf_bicgstab;
    case DWF_METHOD_CR: return &dwf_cr;
    case DWF_METHOD_GCR: return &dwf_gcr;
    case DWF_METHOD_CG: return has_columns ? &dwf_cgne : NULL;
    default: return problem->lacks_adjoint ? &dwf_gcr : has_columns ? &dwf_cgnr : NULL;
    }
}

dwf_status dwf_search_check(const dwf_solve_params *params, const dwf_problem *problem,
                            bool has_shifts)
{
    const dwf_krylov_method *method = dwf_search_method(params, problem);
    DWF_REQUIRE(!problem->lacks_adjoint || !(has_shifts || params->normal_equations),
                "the normal equations need the operator's adjoint, which it lacks");
    DWF_REQUIRE(!method || !has_shifts, "a multi-shift solve needs CG, and cannot use %s",
                method->name);
    DWF_REQUIRE(!method || !method->needs_adjoint || !problem->lacks_adjoint,
                "%s needs the operator's adjoint, which it lacks", method->name);
    if (problem->equation != DWF_EQUATION_GENERAL || params->normal_equations)
        return DWF_OK;
    DWF_REQUIRE(params->method != DWF_METHOD_CG,
                "CG needs a positive operator, and this one is not: set normal_equations");
    DWF_REQUIRE(!method || !method->needs_hermitian || problem->is_hermitian,
                "%s needs a Hermitian operator, and this one is not: set normal_equations",
                method->name);
    return DWF_OK;
}

dwf_status dwf_search_create(dwf_search *search, dwf_linear *op, const dwf_problem *problem,
                             const dwf_solve_params *params, bool has_riders,
                             const dwf_fermion *like)
{
    const dwf_krylov_method *method = dwf_search_method(params, problem);
    search->op = op;
    search->precision = like->precision;
    return method ? dwf_krylov_create(&search->krylov, method, op, problem, params, like)
                  : dwf_cg_create(&search->cg, op, problem->equation, has_riders, like);
}

void dwf_search_destroy(dwf_search *search)
{
    dwf_cg_destroy(&search->cg);
    dwf_krylov_destroy(&search->krylov);
}

int64_t dwf_search_bytes(dwf_equation equation, const dwf_solve_params *params, bool has_riders,
                         const dwf_fermion *like)
{
    const dwf_krylov_method *method = dwf_search_method(params, &(dwf_problem){0});
    return method ? dwf_krylov_bytes(method, equation, params, like)
                  : dwf_cg_bytes(equation, has_riders, like);
}

dwf_status dwf_search_set_residual(dwf_search *search, const dwf_fermion *residual, double factor,
                                   double rescaled, double shift)
{
    if (search->krylov.method)
        return dwf_krylov_set_residual(&search->krylov, residual, factor, rescaled);
    search->cg.shift = shift;
    return dwf_cg_set_residual(&search->cg, residual, factor, rescaled);
}

dwf_status dwf_search_step(dwf_search *search, dwf_riders *riders, dwf_step_request request)
{
    if (search->krylov.method)
        return dwf_krylov_step(&search->krylov, request.target / request.unit, request.stop);
    dwf_cg *cg = &search->cg;
    if (request.smooths)
        dwf_cg_start_smoothing(cg);
    DWF_TRY(dwf_cg_step(cg, request.stop));
    dwf_riders_follow(riders, cg, request.unit);
    return cg->backlog.count == DWF_LONGEST_BACKLOG ? dwf_backlog_clear(&cg->backlog) : DWF_OK;
}

double dwf_search_residual(const dwf_search *search, bool smoothed)
{
    if (search->krylov.method)
        return sqrt(dwf_krylov_rr(&search->krylov));
    return sqrt(smoothed ? dwf_cg_smoothed_rr(&search->cg) : search->cg.rr);
}

bool dwf_search_has_smoothed(const dwf_search *search)
{
    return search->cg.lag_factor != 0;
}

dwf_status dwf_search_take_correction(dwf_search *search, double lags, dwf_terms *terms)
{
    DWF_TRY(dwf_backlog_clear(&search->cg.backlog));
    *terms = search->krylov.method ? dwf_krylov_take_correction(&search->krylov)
                                   : dwf_cg_take_correction(&search->cg, lags);
    return DWF_OK;
}
