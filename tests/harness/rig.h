/* One problem, set up both in the library and in the reference. */
#ifndef HARNESS_RIG_H
#define HARNESS_RIG_H

#include "harness/fields.h"
#include "reference/operator.h"

typedef struct rig {
    ref_operator ref;
    dwf_lattice *lattice;
    dwf_gauge *gauge;
    dwf_hop *hop;
    dwf_operator *op;
} rig;

/* Möbius with b = 1.5, c = 0.5, m5 = 1.8, mass 0.04 and antiperiodic time. */
dwf_action standard_action(int ls);

/* b_s and c_s complex, varying with s, and not in conjugate pairs; a different phase on each axis.
 * It has no symmetry that could hide a mistake. */
dwf_action general_action(int ls);

/* With rough SU(3) links. */
ref_operator make_problem(const int dims[4], dwf_action action);

dwf_operator *make_operator(const dwf_gauge *gauge, const dwf_action *action);

/* `params` gets its dims from the problem. */
rig *make_rig(const ref_operator *problem, dwf_lattice_params params);

/* The standard action on a small lattice, shared by the ranks of test_comm(). */
extern const int standard_dims[4];
rig *standard_rig(int ls);

/* Whether the matrix, which may be REF_HOP, can be applied so; and the parity that results. */
bool is_defined(dwf_matrix matrix, dwf_mode mode, dwf_parity in);
dwf_parity parity_after(dwf_matrix matrix, dwf_mode mode, dwf_parity in);

dwf_status apply_matrix(const rig *r, dwf_matrix matrix, dwf_mode mode, dwf_fermion *out,
                        const dwf_fermion *in);

/* Applies the library's matrix to the sites of `in` that have that parity. */
ref_field run_matrix(const rig *r, dwf_matrix matrix, dwf_mode mode, ref_field in,
                     dwf_precision precision, dwf_parity parity);

/* Compares with the reference, for each instruction set and precision, in each mode and on each
 * parity for which the matrix is defined. */
void check_matrix(const ref_operator *problem, dwf_matrix matrix);

#endif
