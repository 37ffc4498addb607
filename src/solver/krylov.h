/* What a Krylov method is written in, so that it reads like its textbook form.
 *
 * A method improves a correction x to A x = r by one iteration at a time, all in one precision.
 * refine.c decides when to stop, and may put the true residual in r between two iterations.
 *
 * A scalar has one value for each column, and there is one column unless a field's slices are
 * independent systems. Operations wait in a sweep, often the operator's last, until a scalar that
 * they sum is needed. After a failure they do nothing, so a method checks no status. */
#ifndef DWF_SOLVER_KRYLOV_H
#define DWF_SOLVER_KRYLOV_H

#include "dwf/solver.h"
#include "solver/problem.h"

typedef dwf_weights dwf_scalar;
typedef struct dwf_krylov dwf_krylov;

typedef struct dwf_krylov_method {
    const char *name;
    void (*iterate)(dwf_krylov *k);
    int fields, scalars; /* that it keeps; for each of `restart` directions if it `restarts` */
    bool restarts, needs_adjoint, needs_hermitian;
    bool can_fail; /* on an operator that suits it, so that a stall is no mere plateau */
} dwf_krylov_method;

extern const dwf_krylov_method dwf_cgne, dwf_cgnr, dwf_bicgstab, dwf_cr, dwf_gcr;

struct dwf_krylov {
    /* For the method. */
    dwf_fermion *r, *fields[2 * DWF_MAX_RESTART];
    dwf_scalar rr, *scalars;
    int columns, restart;
    int64_t steps;            /* since all columns started afresh */
    bool goes_on[DWF_MAX_LS]; /* if not, that column's recurrences start afresh */

    const dwf_krylov_method *method;
    dwf_linear *op;
    bool squares, lifts; /* A is op^+ op; or the method runs on A A^+ */
    dwf_fermion *x, *between;
    bool has_x, is_active[DWF_MAX_LS];
    double scale; /* of r and x over the caller's, which changes with each true residual */

    dwf_status status;
    bool wants_stop;
    dwf_sweep sweep;
    double totals[2 * DWF_MAX_LS + 1];
    int awaited_count;
    struct dwf_awaited {
        dwf_scalar *out;
        int re, im; /* among the totals; `im` is -1 for a real one */
    } awaited[DWF_SWEEP_OPERATIONS];
};

/* Returns A in, or A^+ in. With `out` NULL that lasts for the next operation only. */
const dwf_fermion *dwf_krylov_apply(dwf_krylov *k, dwf_mode mode, dwf_fermion *out,
                                    const dwf_fermion *in);

/* The right preconditioner: A^+ in on the normal equations, until the next call; or else `in`. */
const dwf_fermion *dwf_krylov_precondition(dwf_krylov *k, const dwf_fermion *in);

void dwf_krylov_copy(dwf_krylov *k, dwf_fermion *out, const dwf_fermion *in);

/* out = y + sign a x, where y may be NULL. If a is 0 in all columns, x may hold anything. */
void dwf_krylov_axpy(dwf_krylov *k, dwf_fermion *out, const dwf_fermion *y, int sign,
                     const dwf_scalar *a, const dwf_fermion *x);

/* x = x + alpha p and r = r - alpha q, where q is A p. */
void dwf_krylov_descend(dwf_krylov *k, const dwf_scalar *alpha, const dwf_fermion *p,
                        const dwf_fermion *q);

/* <x, y> and its real part. `out` is set by the next of the three calls that follow these. */
void dwf_krylov_dot(dwf_krylov *k, dwf_scalar *out, const dwf_fermion *x, const dwf_fermion *y);
void dwf_krylov_real_dot(dwf_krylov *k, dwf_scalar *out, const dwf_fermion *x,
                         const dwf_fermion *y);

/* Runs what is waiting, and leaves an empty sweep open. */
void dwf_krylov_flush(dwf_krylov *k);

/* out = a / b, but 0 in the columns that have converged. The method breaks down if b is 0. */
void dwf_krylov_divide(dwf_krylov *k, dwf_scalar *out, const dwf_scalar *a, const dwf_scalar *b);

/* out = now / before, but 0 in the columns that start afresh. Then before = now. */
void dwf_krylov_beta(dwf_krylov *k, dwf_scalar *out, const dwf_scalar *now, dwf_scalar *before);

#endif
