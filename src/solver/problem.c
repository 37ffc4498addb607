#include "solver/problem.h"

#include "core/status.h"

const dwf_fermion *dwf_rounded_in_sweep(dwf_sweep *sweep, const dwf_fermion *field, bool rounds)
{
    return dwf_sweep_in_precision(
        sweep, rounds ? dwf_sweep_in_precision(sweep, field, DWF_SINGLE) : field, DWF_DOUBLE);
}

dwf_status dwf_problem_measure_posed(const dwf_problem *self, const dwf_fermion *iterate,
                                     bool rounds, dwf_meter *meter)
{
    (void)rounds;
    dwf_linear *op = self->posed;
    dwf_sweep sweep;
    dwf_terms terms;
    DWF_TRY(op->apply(op, false, iterate, false, &sweep, &terms));
    if (self->equation == DWF_EQUATION_NORMAL) {
        dwf_sweep_combine(&sweep, meter->residual, &terms);
        DWF_TRY(dwf_sweep_run(&sweep));
        DWF_TRY(op->apply(op, true, meter->residual, false, &sweep, &terms));
    }
    dwf_terms_add(&terms, self->shift, iterate);
    dwf_terms_scale(&terms, -1);
    dwf_terms_add(&terms, 1, dwf_sweep_in_precision(&sweep, self->b, DWF_DOUBLE));
    dwf_meter_residual(meter, &sweep, terms, true);
    dwf_meter_solution(meter, &sweep, iterate);
    return dwf_sweep_run(&sweep);
}
