/* The Möbius operator: a hop, an action's blocks, and the matrices that are chains of the two. */
#ifndef DWF_DIRAC_OPERATOR_H
#define DWF_DIRAC_OPERATOR_H

#include "dirac/blocks.h"
#include "dirac/hop.h"
#include "dirac/linear.h"

/* diagonal + sign last H middle H first, where the right-hand H and `middle` are there only if
 * there are two hops, and the second term only if there is any. */
typedef struct dwf_chain {
    dwf_block diagonal;
    int hops;
    double sign;
    dwf_block last, middle, first;
} dwf_chain;

/* One matrix of an operator, with the fields of one parity that lie between its sweeps. */
typedef struct dwf_chained {
    dwf_linear linear;
    const dwf_operator *op;
    dwf_chain chain;
    dwf_fermion *before_hops, *between_hops;
    struct dwf_chained *lender; /* of those two, if it is not NULL */
} dwf_chained;

struct dwf_operator {
    dwf_hop *hop;
    dwf_action action;
    dwf_blocks blocks;

    /* What the public calls keep from one to the next. */
    pthread_mutex_t lock;
    dwf_chained workspaces[2]; /* by precision */
    dwf_fermion *intermediate; /* between X and X^+ */
};

/* Refuses fields that the operator cannot act on. */
dwf_status dwf_operator_check_field(const dwf_operator *op, const dwf_fermion *field);

/* Refuses fields that do not suit the matrix, of any operator. `in` is not NULL. */
dwf_status dwf_matrix_check(dwf_matrix matrix, dwf_mode mode, const dwf_fermion *out,
                            const dwf_fermion *in);

/* Of X in or X^+ in. */
dwf_parity dwf_matrix_parity(dwf_matrix matrix, dwf_parity in);

/* Makes `intermediate` a whole field with that Ls and precision. The caller holds the lock. */
dwf_status dwf_operator_shape_intermediate(dwf_operator *op, const dwf_fermion *like);

/* Refuses what is no Schur form of this operator. */
dwf_status dwf_operator_check_form(const dwf_operator *op, dwf_matrix form);

/* Refuses a 5D and a 4D field that do not belong together, or to the operator. */
dwf_status dwf_physical_check(const dwf_operator *op, const dwf_fermion *five,
                              const dwf_fermion *four);

/* Adds block(in), or its adjoint, to a sweep. With `out` NULL the result is a temporary, or `in`.
 */
const dwf_fermion *dwf_block_in_sweep(const dwf_operator *op, dwf_sweep *sweep, dwf_block block,
                                      bool is_adjoint, dwf_fermion *out, const dwf_fermion *in);

/* Its `linear` serves the Schur forms. */
dwf_chained dwf_chained_for(const dwf_operator *op, dwf_matrix matrix);

/* The form that solvers iterate on for M or A - K, and the block that takes its solution to theirs.
 */
dwf_chained dwf_chained_fastest(const dwf_operator *op, dwf_block *lift);

/* out = X in or X^+ in, for any matrix. The workspace may have served another one before. */
dwf_status dwf_chained_apply(dwf_chained *workspace, dwf_matrix matrix, bool is_adjoint,
                             dwf_fermion *out, const dwf_fermion *in);

#endif
