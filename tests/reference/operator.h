/* The formulas of docs/conventions.md, written as they stand, in scalar double precision. It takes
 * the library's descriptions of an action and a matrix, and calls none of its code. */
#ifndef REFERENCE_OPERATOR_H
#define REFERENCE_OPERATOR_H

#include "dwf/operator.h"
#include "reference/field.h"

/* H, where a dwf_matrix is asked for. */
#define REF_HOP ((dwf_matrix)(DWF_SCHUR_BALANCED + 1))

typedef struct ref_operator {
    ref_field links;
    dwf_action action;
} ref_operator;

extern const double complex ref_gamma[4][4][4];

/* X in, X^+ in or X^+ X in. A block of X is X on a field that is zero on the other parity. */
ref_field ref_apply(const ref_operator *op, dwf_matrix matrix, dwf_mode mode, ref_field in);

ref_field ref_import_physical(const ref_operator *op, ref_field eta);

ref_field ref_export_physical(ref_field psi);
ref_field ref_export_midpoint(ref_field psi);

/* Replaces the n x columns matrix `rhs` by matrix^-1 rhs, and spoils the n x n `matrix`. */
void ref_solve_dense(int n, double complex *matrix, int columns, double complex *rhs);

#endif
