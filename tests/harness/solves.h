/* Every solver entry behind one call, whose reported residuals are checked by the reference. */
#ifndef HARNESS_SOLVES_H
#define HARNESS_SOLVES_H

#include "harness/rig.h"

typedef enum entry { SOLVE_M, SOLVE_SCHUR, SOLVE_NORMAL, SOLVE_PHYSICAL, SOLVE_USER } entry;

/* (X + shift) x = b, where X is `matrix` in `mode`. A shift that is not 0 calls the multi-shift
 * form of SOLVE_NORMAL or SOLVE_USER. */
typedef struct linear_system {
    entry entry;
    dwf_matrix matrix;
    dwf_mode mode;
    dwf_parity parity;
    double shift;
    bool positive, has_single; /* of a user's operator, which is `matrix` unless it is positive */
} linear_system;

enum {
    SYSTEM_M,
    SYSTEM_PHYSICAL,
    SYSTEM_NORMAL,
    SYSTEM_SHIFTED,
    SYSTEM_USER,
    SYSTEM_SCHUR,
    SYSTEMS = 18
};
extern const linear_system systems[SYSTEMS];

/* dwf_solve_physical takes s = 0 of `b` as its source, and `x` is its 5D solution. */
typedef struct solve_call {
    const rig *rig;
    const linear_system *system;
    dwf_fermion *x, *b;
    dwf_fermion *source4, *solution4;
} solve_call;

solve_call prepare_solve(const rig *r, const linear_system *system, ref_field b,
                         dwf_precision fields);

/* These only call the library. */
dwf_status call_shifted_solver(const solve_call *call, const dwf_shift *shifts, int count,
                               const dwf_solve_params *params, dwf_solve_stats *stats);
dwf_status call_solver(const solve_call *call, const dwf_solve_params *params,
                       dwf_solve_stats *stats);

/* Calls it, and checks that every rank got the same stats, that the residuals in them are the
 * reference's, and that success means what it says. */
dwf_solve_stats solve(const solve_call *call, dwf_solve_params params);

/* b - (X + shift) x, by the reference. */
ref_field reference_residual(const solve_call *call, ref_field x, double shift);
void check_residual(const solve_call *call, ref_field residual, const dwf_solve_stats *stats,
                    double tolerance);

#endif
