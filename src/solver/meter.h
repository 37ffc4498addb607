/* Measuring true residuals, in double precision, in all and by time slice, for each column. */
#ifndef DWF_SOLVER_METER_H
#define DWF_SOLVER_METER_H

#include "lattice/sweep.h"
#include "lattice/time_sums.h"

typedef struct dwf_reading {
    double residual; /* |r| / |b| */
    double slice;    /* the largest |r(t)| / |x(t)|, if it is measured */
} dwf_reading;

/* The largest of each number, or NaN. */
dwf_reading dwf_worst_reading(const dwf_reading *readings, int count);

typedef struct dwf_meter {
    /* Everything is measured times this power of two, so that squares cannot overflow. */
    double scale;
    double source_norm;
    /* Several columns are each divided by their own source's norm instead, unless that is 0.
     * `source_norm` is then 1, unless all are 0 or one is not finite. */
    int columns;
    dwf_weights column_norms, column_scales;
    dwf_parity parity; /* of the source */
    bool by_slice;
    dwf_fermion *residual; /* scaled; on the sites that are iterated on */
    dwf_time_sums residual_sums, solution_sums;
    dwf_reading readings[DWF_MAX_LS]; /* the last, of each column */
} dwf_meter;

/* `like` is the shape of `residual`. Collective. A zeroed or failed one can be destroyed. */
dwf_status dwf_meter_create(dwf_meter *meter, const dwf_fermion *like, int columns, bool by_slice);
void dwf_meter_destroy(dwf_meter *meter);
int64_t dwf_meter_bytes(const dwf_fermion *like);

dwf_status dwf_meter_set_source(dwf_meter *meter, const dwf_fermion *b);

/* A problem adds these to its sweeps, for every site of the source. `keep` sets `residual`. */
void dwf_meter_residual(dwf_meter *meter, dwf_sweep *sweep, dwf_terms terms, bool keep);
void dwf_meter_solution(dwf_meter *meter, dwf_sweep *sweep, const dwf_fermion *x);

/* Adds x = x + unit terms to a sweep, where the terms are relative to |b|. */
void dwf_meter_add_relative(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *x, double unit,
                            dwf_terms terms);

/* Adds to a sweep the zeroing of those columns of x whose source is 0. */
void dwf_meter_clear_idle_columns(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *x);

/* Sets `readings`, and gives their worst. */
dwf_status dwf_meter_read(dwf_meter *meter, dwf_reading *reading);

/* Zeroes `residual` on the slices where the last reading had |r(t)| <= bound |x(t)|, and returns
 * the most that is left in a column, relative to |b|. */
double dwf_meter_drop_good_slices(dwf_meter *meter, double bound);

#endif
