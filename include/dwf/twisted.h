/* The 4D Wilson and twisted-mass operator T = 1 + 2 i kappa mu gamma_5 + 2 kappa H
 * (docs/conventions.md). A field's Ls slices are independent columns, and there may be any number
 * of them: a propagator's 12 are solved at once, and share each link that is loaded. */
#ifndef DWF_TWISTED_H
#define DWF_TWISTED_H

#include "dwf/solver.h"

/* Get one from a function below, then change any member. A zeroed one is refused. */
typedef struct dwf_twisted_action {
    double kappa, mu;
    dwf_boundary boundary;
    uint64_t reserved[8];
} dwf_twisted_action;

/* Each has antiperiodic time. Wilson's has mu = 0. */
DWF_API dwf_twisted_action dwf_wilson(double kappa);
DWF_API dwf_twisted_action dwf_twisted_mass(double kappa, double mu);

typedef struct dwf_twisted dwf_twisted;

/* An operator serves every Ls and precision, and follows changes to `gauge`. */
DWF_API dwf_status dwf_twisted_create(dwf_twisted **op, const dwf_gauge *gauge,
                                      const dwf_twisted_action *action);
DWF_API void dwf_twisted_destroy(dwf_twisted *op);

/* Touches no link unless the boundary changes. On failure the operator is as it was. */
DWF_API dwf_status dwf_twisted_set_action(dwf_twisted *op, const dwf_twisted_action *action);

/* As dwf_operator_apply. DWF_M is T, DWF_DIAG is A = 1 + 2 i kappa mu gamma_5, and DWF_OFFDIAG is
 * F = 2 kappa H. There are also DWF_DIAG_INVERSE and DWF_SCHUR_ASYM, and no others. */
DWF_API dwf_status dwf_twisted_apply(dwf_twisted *op, dwf_matrix matrix, dwf_mode mode,
                                     dwf_fermion *out, const dwf_fermion *in);

/* T x = b on whole fields, or DWF_SCHUR_ASYM x = b on fields of one parity, with the contract of
 * solver.h for each column apart. `stats` has Ls entries, each with its own status and residuals.
 * Returns DWF_OK if all of them have it. The monitor sees the worst column's residual. */
DWF_API dwf_status dwf_twisted_solve(dwf_twisted *op, dwf_fermion *x, const dwf_fermion *b,
                                     const dwf_solve_params *params, dwf_solve_stats *stats);

#endif
