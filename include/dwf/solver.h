/* Solvers. The tolerance bounds the true residual |b - A x| / |b| of the system that the call
 * names, computed in double precision from the x that is returned. DWF_OK is never returned above
 * it. x and b have one precision, either one, and are different fields. `params` and `stats` may
 * be NULL. */
#ifndef DWF_SOLVER_H
#define DWF_SOLVER_H

#include "dwf/operator.h"

enum { DWF_MAX_SHIFTS = 128, DWF_MAX_RESTART = 128 };

typedef enum dwf_solve_precision {
    DWF_SOLVE_MIXED, /* iterates in the least precision that works; the result is as in double */
    DWF_SOLVE_DOUBLE,
    DWF_SOLVE_SINGLE /* x too is rounded to single, so the residual stalls near 1e-7 */
} dwf_solve_precision;

typedef enum dwf_stopping_rule {
    DWF_RULE_DEFAULT,    /* by time slice in dwf_solve_physical, and global elsewhere */
    DWF_RULE_GLOBAL,     /* |r| / |b| */
    DWF_RULE_TIME_SLICES /* that, and |r(t)| / |x(t)| on every time slice; not with shifts */
} dwf_stopping_rule;

/* docs/solvers.md compares them. One that needs what the operator lacks is refused. */
typedef enum dwf_method {
    DWF_METHOD_DEFAULT, /* the fastest that is sure to converge; GCR if there is no adjoint */
    DWF_METHOD_CG,      /* needs a positive operator, or `normal_equations` */
    DWF_METHOD_CGNE,    /* needs the adjoint */
    DWF_METHOD_CGNR,    /* likewise */
    DWF_METHOD_BICGSTAB,
    DWF_METHOD_CR, /* needs a Hermitian operator, or `normal_equations` */
    DWF_METHOD_GCR
} dwf_method;

typedef struct dwf_progress {
    int64_t iteration; /* 0 when all is set up, just before the first */
    /* history[i] estimates the relative residual after i iterations, for i up to `iteration`. */
    const double *history;
    uint64_t reserved[8];
} dwf_progress;

/* Runs on the calling thread of every rank that has set one, after each iteration. Returning true
 * on any rank stops the solve on all, by the end of the next iteration. */
typedef bool (*dwf_monitor)(const dwf_progress *progress, void *user);

typedef struct dwf_solve_params {
    double tolerance;       /* 0: 1e-8 */
    int64_t max_iterations; /* 0: no limit; a solve that cannot converge ends as DWF_STALLED */
    bool use_guess;         /* start from x as it is, and not from zero; not with shifts */
    dwf_solve_precision precision;
    dwf_stopping_rule rule;
    dwf_monitor monitor;
    void *monitor_user;
    dwf_method method;      /* with shifts, only CG */
    int restart;            /* the directions that GCR keeps, up to DWF_MAX_RESTART; 0: 16 */
    bool normal_equations;  /* unless A is positive, the method runs on A A^+ y = b, x = A^+ y */
    bool no_preconditioner; /* iterate on whole fields, and not on the odd sites' Schur system */
    uint64_t reserved[6];
} dwf_solve_params;

typedef struct dwf_solve_stats {
    dwf_status status;
    int64_t iterations;
    double residual;       /* the true one */
    double slice_residual; /* the largest true |r(t)| / |x(t)|, under that rule; otherwise 0 */
    double seconds;
    uint64_t reserved[8];
} dwf_solve_stats;

/* M x = b, on whole fields. */
DWF_API dwf_status dwf_solve(dwf_operator *op, dwf_fermion *x, const dwf_fermion *b,
                             const dwf_solve_params *params, dwf_solve_stats *stats);

/* Q x = b, and Q^+ Q x = b, where Q is one of the DWF_SCHUR forms on the parity of the fields. */
DWF_API dwf_status dwf_solve_schur(dwf_operator *op, dwf_matrix form, dwf_fermion *x,
                                   const dwf_fermion *b, const dwf_solve_params *params,
                                   dwf_solve_stats *stats);
DWF_API dwf_status dwf_solve_normal(dwf_operator *op, dwf_matrix form, dwf_fermion *x,
                                    const dwf_fermion *b, const dwf_solve_params *params,
                                    dwf_solve_stats *stats);

/* The 4D solution for a 4D source: export_physical(M^-1 import_physical(source)). The residual is
 * the 5D system's. `x5` may be NULL; if not, it gets the 5D solution, and gives the guess. */
DWF_API dwf_status dwf_solve_physical(dwf_operator *op, dwf_fermion *solution, dwf_fermion *x5,
                                      const dwf_fermion *source, const dwf_solve_params *params,
                                      dwf_solve_stats *stats);

typedef struct dwf_shift {
    double shift;     /* not negative; in any order, and repeats are fine */
    double tolerance; /* 0: that of the params */
    dwf_fermion *x;
} dwf_shift;

/* (Q^+ Q + shift) x = b for each of `count` shifts, from zero. `stats` has `count` entries, each
 * with its own status. Returns the first of those that is not DWF_OK. */
DWF_API dwf_status dwf_solve_shifted(dwf_operator *op, dwf_matrix form, const dwf_shift *shifts,
                                     int count, const dwf_fermion *b,
                                     const dwf_solve_params *params, dwf_solve_stats *stats);

/* The caller's own operator. `apply` sets out = A in, or A^+ in, on different fields with the Ls
 * and parity of b. It is called on all ranks, and must return the same status on each. */
typedef struct dwf_user_operator {
    dwf_status (*apply)(dwf_mode mode, dwf_fermion *out, const dwf_fermion *in, void *user);
    void *user;
    bool positive;   /* A is Hermitian and positive definite: DWF_ADJOINT is never asked for */
    bool has_single; /* `apply` takes single-precision fields too; if not, solves are in double */
    bool hermitian;  /* but perhaps indefinite: DWF_ADJOINT is never asked for */
    bool no_adjoint; /* `apply` cannot do DWF_ADJOINT */
    /* Optional: it gives a solve on whole fields the Schur preconditioner. A = D + F, where D keeps
     * the parity and F changes it. `block` is DWF_DIAG, DWF_DIAG_INVERSE or DWF_OFFDIAG, for D,
     * D^-1 or F, and the fields have one parity each. */
    dwf_status (*apply_block)(dwf_matrix block, dwf_mode mode, dwf_fermion *out,
                              const dwf_fermion *in, void *user);
    uint64_t reserved[7];
} dwf_user_operator;

/* A x = b. */
DWF_API dwf_status dwf_solve_user(const dwf_user_operator *op, dwf_fermion *x, const dwf_fermion *b,
                                  const dwf_solve_params *params, dwf_solve_stats *stats);

/* (A + shift) x = b if A is positive, and otherwise (A^+ A + shift) x = b. */
DWF_API dwf_status dwf_solve_user_shifted(const dwf_user_operator *op, const dwf_shift *shifts,
                                          int count, const dwf_fermion *b,
                                          const dwf_solve_params *params, dwf_solve_stats *stats);

typedef enum dwf_system {
    DWF_SYSTEM_M,
    DWF_SYSTEM_SCHUR,
    DWF_SYSTEM_NORMAL,
    DWF_SYSTEM_PHYSICAL,
    DWF_SYSTEM_SHIFTED
} dwf_system;

/* The most bytes that such a solve adds on this rank to the caller's fields, which have precision
 * `fields`, and to the gauge field. `shifts` counts only for DWF_SYSTEM_SHIFTED. Not collective. */
DWF_API dwf_status dwf_solve_memory(const dwf_operator *op, dwf_system system, int shifts,
                                    dwf_precision fields, const dwf_solve_params *params,
                                    int64_t *bytes);

#endif
