/* Every method, set up for an operator that is not Hermitian. */
#ifndef HARNESS_METHODS_H
#define HARNESS_METHODS_H

#include "harness/checks.h"

/* for (dwf_solve_params p = {0}; next_method(&p);) visits each method in each precision, with the
 * preconditioner and without, and with a tolerance that the precision can reach. CG and CR run on
 * the normal equations. */
bool next_method(dwf_solve_params *params);

#endif
