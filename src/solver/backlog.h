/* Putting off the updates p = r + beta p and x = x + alpha p, which move four fields through memory
 * for each iteration and shift. A few residuals are kept instead. Every x and p is a combination of
 * them and the stored p, so an iteration only updates factors, and the fields catch up in blocks.
 * Where x moves along q, it keeps q's instead, and there is no p. */
#ifndef DWF_SOLVER_BACKLOG_H
#define DWF_SOLVER_BACKLOG_H

#include "dwf/solver.h"
#include "lattice/sweep.h"

enum { DWF_LONGEST_BACKLOG = DWF_MOST_TERMS - 2 };

typedef struct dwf_track {
    dwf_fermion *x, *p;
    bool has_x;    /* if not, x counts as zero */
    bool is_ended; /* p is no longer needed */
    int used;      /* residuals */
    /* Of the stored p, and then of each residual. */
    double x_factors[1 + DWF_LONGEST_BACKLOG], p_factors[1 + DWF_LONGEST_BACKLOG];
} dwf_track;

typedef struct dwf_backlog {
    int count, capacity, track_count;
    dwf_fermion *residuals[DWF_LONGEST_BACKLOG];
    dwf_track *tracks[DWF_MAX_SHIFTS];
} dwf_backlog;

/* Collective. A zeroed or failed one can be destroyed. */
dwf_status dwf_backlog_create(dwf_backlog *backlog, int capacity, const dwf_fermion *like);
void dwf_backlog_destroy(dwf_backlog *backlog);

/* Keeps `residual`, and returns a spare field in its place. */
dwf_fermion *dwf_backlog_keep(dwf_backlog *backlog, dwf_fermion *residual);

/* Notes p = weight r + beta p and x = x + alpha p, for the backlog's latest residual r. */
void dwf_backlog_note(const dwf_backlog *backlog, dwf_track *track, double weight, double beta,
                      double alpha);

/* Brings the fields of all tracks up to date. */
dwf_status dwf_backlog_clear(dwf_backlog *backlog);

/* The same, once the first track has noted one more residual, which need not be kept. The backlog
 * is shorter than the longest. */
dwf_status dwf_backlog_clear_with(dwf_backlog *backlog, dwf_fermion *residual, double beta,
                                  double alpha);

#endif
