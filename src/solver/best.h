/* Keeping the best solution so far, for each column apart, and reporting on it. */
#ifndef DWF_SOLVER_BEST_H
#define DWF_SOLVER_BEST_H

#include "dwf/solver.h"
#include "solver/meter.h"

typedef struct dwf_best {
    const dwf_meter *meter;
    double tolerance;
    dwf_fermion *x; /* on the sites that are iterated on */
    dwf_reading columns[DWF_MAX_LS], worst;
    bool is_last; /* all of x is the iterate that was measured last */
} dwf_best;

bool dwf_best_meets(const dwf_best *best, dwf_reading reading);

/* Gives every column that reading. Anything finite is better than NaN. */
void dwf_best_reset(dwf_best *best, double residual);

/* Takes those columns of `iterate`, which the meter has just read, that are the best so far. */
dwf_status dwf_best_update(dwf_best *best, const dwf_fermion *iterate);

/* Sets each column's stats, but for their time, and the message, for a solve that ended so. */
dwf_status dwf_best_report(const dwf_best *best, dwf_status ended, int64_t iterations,
                           dwf_solve_stats *stats);

#endif
