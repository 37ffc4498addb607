/* The Möbius operator M = A + F, and what is made from it (docs/conventions.md). */
#ifndef DWF_OPERATOR_H
#define DWF_OPERATOR_H

#include "dwf/hop.h"

/* Get one from a function below, then change any member. A zeroed one is refused. */
typedef struct dwf_action {
    int ls;
    double m5, mass;
    dwf_complex b[DWF_MAX_LS], c[DWF_MAX_LS];
    dwf_boundary boundary;
    /* Divides row s of M, and of dminus, by b(s) (4 - m5) + 1. That is CPS's normalisation. */
    bool unit_diagonal;
    uint64_t reserved[8];
} dwf_action;

/* Each has antiperiodic time. `b` and `c` of dwf_zmobius hold `ls` values. */
DWF_API dwf_action dwf_shamir(int ls, double m5, double mass);
DWF_API dwf_action dwf_mobius(int ls, double m5, double mass, double b, double c);
DWF_API dwf_action dwf_zmobius(int ls, double m5, double mass, const dwf_complex *b,
                               const dwf_complex *c);

/* The same action with mass 1. */
DWF_API dwf_action dwf_pauli_villars(const dwf_action *action);

typedef enum dwf_matrix {
    DWF_M,             /* whole fields */
    DWF_DMINUS,        /* 1 - c D_W; whole fields */
    DWF_DIAG,          /* A; out has the parity of in, which may be whole */
    DWF_DIAG_INVERSE,  /* A^-1; likewise */
    DWF_B_INVERSE,     /* B^-1; likewise; only where there is DWF_SCHUR_BALANCED */
    DWF_OFFDIAG,       /* F; whole, or to the other parity (to the same one for DWF_NORMAL) */
    DWF_SCHUR_ASYM,    /* A - K; both fields even, or both odd */
    DWF_SCHUR_LEFT,    /* 1 - A^-1 K; likewise */
    DWF_SCHUR_RIGHT,   /* 1 - K A^-1; likewise */
    DWF_SCHUR_BALANCED /* (A - K) B^-1; likewise; only where dwf_operator_best_form names it */
} dwf_matrix;

typedef struct dwf_operator dwf_operator;

/* An operator serves both precisions, and follows changes to `gauge`. */
DWF_API dwf_status dwf_operator_create(dwf_operator **op, const dwf_gauge *gauge,
                                       const dwf_action *action);
DWF_API void dwf_operator_destroy(dwf_operator *op);

DWF_API dwf_action dwf_operator_action(const dwf_operator *op);

/* The Schur form that dwf_solve iterates on. DWF_SCHUR_BALANCED is the best conditioned and the
 * cheapest, but needs a B that is far from singular, as with b - c = 1. Otherwise DWF_SCHUR_RIGHT.
 */
DWF_API dwf_matrix dwf_operator_best_form(const dwf_operator *op);

/* Neither touches a link unless the boundary changes. On failure the operator is as it was. */
DWF_API dwf_status dwf_operator_set_mass(dwf_operator *op, double mass);
DWF_API dwf_status dwf_operator_set_action(dwf_operator *op, const dwf_action *action);

/* out = X in, X^+ in or X^+ X in. The fields have the action's Ls and one precision. They may be
 * the same field for DWF_DIAG, DWF_DIAG_INVERSE and DWF_B_INVERSE only. */
DWF_API dwf_status dwf_operator_apply(dwf_operator *op, dwf_matrix matrix, dwf_mode mode,
                                      dwf_fermion *out, const dwf_fermion *in);

/* Between whole 4D (Ls = 1) and 5D fields of one precision.
 * import: out = dminus w, where w(0) = P+ in, w(Ls - 1) = P- in, and w is zero elsewhere.
 * export: out = P- in(0) + P+ in(Ls - 1).
 * midpoint: out = P+ in(Ls/2 - 1) + P- in(Ls/2); Ls must be even. */
DWF_API dwf_status dwf_import_physical(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in);
DWF_API dwf_status dwf_export_physical(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in);
DWF_API dwf_status dwf_export_midpoint(dwf_operator *op, dwf_fermion *out, const dwf_fermion *in);

#endif
