#include "solver/backlog.h"

#include <string.h>

#include "core/status.h"

enum { TRACKS_PER_SWEEP = (DWF_SWEEP_FIELDS - DWF_LONGEST_BACKLOG) / 2 };
_Static_assert(2 * TRACKS_PER_SWEEP <= DWF_SWEEP_OPERATIONS, "a track takes two operations");

dwf_status dwf_backlog_create(dwf_backlog *backlog, int capacity, const dwf_fermion *like)
{
    backlog->capacity = capacity;
    for (int j = 0; j < capacity; j++)
        DWF_TRY(dwf_fermion_create_like(&backlog->residuals[j], like));
    return DWF_OK;
}

void dwf_backlog_destroy(dwf_backlog *backlog)
{
    for (int j = 0; j < backlog->capacity; j++)
        dwf_fermion_destroy(backlog->residuals[j]);
    *backlog = (dwf_backlog){0};
}

dwf_fermion *dwf_backlog_keep(dwf_backlog *backlog, dwf_fermion *residual)
{
    dwf_fermion *spare = backlog->residuals[backlog->count];
    backlog->residuals[backlog->count++] = residual;
    return spare;
}

void dwf_backlog_note(const dwf_backlog *backlog, dwf_track *track, double weight, double beta,
                      double alpha)
{
    if (track->used == 0) {
        memset(track->x_factors, 0, sizeof track->x_factors);
        memset(track->p_factors, 0, sizeof track->p_factors);
        track->p_factors[0] = 1;
    }
    track->used = backlog->count;
    for (int j = 0; j < track->used; j++)
        track->p_factors[j] *= beta;
    track->p_factors[track->used] = weight;
    for (int j = 0; j <= track->used; j++)
        track->x_factors[j] += alpha * track->p_factors[j];
}

static dwf_terms terms_of(const dwf_backlog *backlog, const dwf_track *track, const double *factors)
{
    dwf_terms terms = {0};
    dwf_terms_add(&terms, factors[0], track->p);
    for (int j = 0; j < track->used; j++)
        dwf_terms_add(&terms, factors[1 + j], backlog->residuals[j]);
    return terms;
}

static void catch_up(dwf_sweep *sweep, const dwf_backlog *backlog, dwf_track *track)
{
    dwf_terms x = terms_of(backlog, track, track->x_factors);
    const dwf_terms p = terms_of(backlog, track, track->p_factors);
    dwf_terms_add(&x, track->has_x, track->x);
    dwf_sweep_combine(sweep, track->x, &x);
    if (track->p && !track->is_ended)
        dwf_sweep_combine(sweep, track->p, &p);
    track->has_x = true;
    track->used = 0;
}

dwf_status dwf_backlog_clear(dwf_backlog *backlog)
{
    for (int next = 0; backlog->count > 0 && next < backlog->track_count;) {
        dwf_sweep sweep;
        dwf_sweep_begin(&sweep, backlog->residuals[0]);
        for (int taken = 0; next < backlog->track_count && taken < TRACKS_PER_SWEEP; next++)
            if (backlog->tracks[next]->used > 0) {
                catch_up(&sweep, backlog, backlog->tracks[next]);
                taken++;
            }
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    backlog->count = 0;
    return DWF_OK;
}

dwf_status dwf_backlog_clear_with(dwf_backlog *backlog, dwf_fermion *residual, double beta,
                                  double alpha)
{
    backlog->residuals[backlog->count++] = residual;
    dwf_backlog_note(backlog, backlog->tracks[0], 1, beta, alpha);
    return dwf_backlog_clear(backlog);
}
