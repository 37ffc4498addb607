#include "harness/methods.h"

bool next_method(dwf_solve_params *params)
{
    enum { PRECISIONS = DWF_SOLVE_SINGLE + 1 };
    const int last =
        (int)(params->method * PRECISIONS + params->precision) * 2 + params->no_preconditioner;
    const int turn = params->tolerance > 0 ? last + 1 : 0;
    params->no_preconditioner = turn % 2;
    params->precision = turn / 2 % PRECISIONS;
    params->method = turn / 2 / PRECISIONS;
    params->normal_equations = params->method == DWF_METHOD_CG || params->method == DWF_METHOD_CR;
    params->tolerance = params->precision == DWF_SOLVE_SINGLE ? 1e-5 : 1e-11;
    note(ON_CASE, "method %d, precision %d, no preconditioner %d", params->method,
         params->precision, params->no_preconditioner);
    return params->method <= DWF_METHOD_GCR;
}
