/* Shamir's operator on the five-dimensional checkerboard, as CPS has it (docs/cps.md):
 *
 *     W = -2 H,    D = W + 2 S,    kappa = 1 / (2 (5 - m5)),    M = (5 - m5) (1 - kappa D)
 *
 * D changes the 5D parity, (x + y + z + t + s) mod 2. The sites of 5D parity P are kept in a whole
 * field with Ls / 2 slices: on a site of 4D parity p, slice j is s = 2 j + (P + p) mod 2. The field
 * does not know P, so the calls are told it. All of its algebra works as usual.
 *
 * The operator's action must have b = 1, c = 0 and an even Ls. */
#ifndef DWF_SHAMIR5D_H
#define DWF_SHAMIR5D_H

#include "dwf/solver.h"

typedef enum dwf_shamir5d_matrix {
    DWF_SHAMIR5D_W,    /* to the other 5D parity (to the same one for DWF_NORMAL) */
    DWF_SHAMIR5D_D,    /* likewise */
    DWF_SHAMIR5D_SCHUR /* Q = 1 - kappa^2 D D; to the same 5D parity */
} dwf_shamir5d_matrix;

/* Moves the sites of 5D parity `parity`. `layout` describes a host array with all Ls slices. With
 * DWF_SITES_ONE_PARITY, each of those holds only the V / 2 sites that have this 5D parity. */
DWF_API dwf_status dwf_shamir5d_import(dwf_fermion *field, dwf_parity parity,
                                       const dwf_layout *layout, const void *data);
DWF_API dwf_status dwf_shamir5d_export(const dwf_fermion *field, dwf_parity parity,
                                       const dwf_layout *layout, void *data);

/* out = X in, X^+ in or X^+ X in, where `in` has the 5D parity `parity`. The fields are different
 * ones of one precision. */
DWF_API dwf_status dwf_shamir5d_apply(dwf_operator *op, dwf_shamir5d_matrix matrix, dwf_mode mode,
                                      dwf_parity parity, dwf_fermion *out, const dwf_fermion *in);

/* Q^+ Q x = b and (Q^+ Q + shift) x = b on the odd 5D sites, with the contracts of
 * dwf_solve_normal and dwf_solve_shifted. */
DWF_API dwf_status dwf_shamir5d_solve_normal(dwf_operator *op, dwf_fermion *x, const dwf_fermion *b,
                                             const dwf_solve_params *params,
                                             dwf_solve_stats *stats);
DWF_API dwf_status dwf_shamir5d_solve_shifted(dwf_operator *op, const dwf_shift *shifts, int count,
                                              const dwf_fermion *b, const dwf_solve_params *params,
                                              dwf_solve_stats *stats);

#endif
