#include "solver/riders.h"

#include <math.h>

#include "core/status.h"

/* In single precision a rider's true residual stays near this, since none is ever replaced. */
static const double least_single_tolerance = 3e-7;

/* A finish takes the share of its shift's iterations that it has of the digits. For the shifts of a
 * rational approximation, the two ways cost the same when the shares add up to about 3. */
bool dwf_riders_prefer_double(const dwf_riders *riders)
{
    double shares = 0;
    for (int i = 0; i < riders->count; i++) {
        const dwf_rider *rider = &riders->list[i];
        if (rider->result->precision == DWF_DOUBLE && rider->tolerance < least_single_tolerance)
            shares += 1 - log(least_single_tolerance) / log(rider->tolerance);
    }
    return shares > DWF_RIDERS_ALWAYS_IN_SINGLE;
}

dwf_status dwf_riders_create(dwf_riders *riders, dwf_cg *cg)
{
    riders->active = riders->count;
    riders->previous_alpha = 1;
    for (int i = 0; i < riders->count; i++) {
        dwf_rider *rider = &riders->list[i];
        rider->zeta = rider->previous_zeta = 1;
        if (cg->r->precision != DWF_DOUBLE)
            rider->tolerance = fmax(rider->tolerance, least_single_tolerance);
        cg->backlog.tracks[cg->backlog.track_count++] = &rider->track;
        DWF_TRY(dwf_fermion_create_like(&rider->track.p, cg->r));
        if (rider->result->precision == cg->r->precision)
            rider->track.x = rider->result;
        else
            DWF_TRY(dwf_fermion_create_like(&rider->track.x, cg->r));
    }
    return DWF_OK;
}

void dwf_riders_destroy(dwf_riders *riders)
{
    for (int i = 0; i < riders->count; i++) {
        dwf_fermion_destroy(riders->list[i].track.p);
        if (riders->list[i].track.x != riders->list[i].result)
            dwf_fermion_destroy(riders->list[i].track.x);
    }
    riders->count = riders->active = 0;
}

int64_t dwf_riders_bytes(int count, dwf_precision results, const dwf_fermion *like)
{
    return count * (results == like->precision ? 1 : 2) * dwf_fermion_describe(like).bytes;
}

void dwf_riders_follow(dwf_riders *riders, const dwf_cg *cg, double unit)
{
    const double alpha = cg->alpha, beta = cg->last_beta;
    for (int i = 0; i < riders->count; i++) {
        dwf_rider *rider = &riders->list[i];
        if (rider->track.is_ended)
            continue;
        const double zeta = rider->zeta, previous = rider->previous_zeta;
        const double next = zeta * previous * riders->previous_alpha /
                            (alpha * beta * (previous - zeta) +
                             previous * riders->previous_alpha * (1 + rider->extra_shift * alpha));
        dwf_backlog_note(&cg->backlog, &rider->track, zeta * unit,
                         beta * (zeta / previous) * (zeta / previous), alpha * next / zeta);
        rider->previous_zeta = zeta;
        rider->zeta = next;
        rider->iterations++;
        /* With a margin, for the gap between this residual and the true one. */
        rider->track.is_ended = !(fabs(next) * sqrt(cg->rr) * unit > 0.9 * rider->tolerance);
        riders->active -= rider->track.is_ended;
    }
    riders->previous_alpha = alpha;
}

dwf_status dwf_riders_finish(dwf_riders *riders, dwf_cg *cg, double source_norm)
{
    DWF_TRY(dwf_backlog_clear(&cg->backlog));
    cg->backlog.track_count -= riders->count;
    for (int i = 0; i < riders->count; i++) {
        const dwf_rider *rider = &riders->list[i];
        dwf_sweep sweep;
        dwf_sweep_begin(&sweep, rider->result);
        const dwf_fermion *wide = dwf_linear_rotated(
            cg->op, &sweep, dwf_sweep_in_precision(&sweep, rider->track.x, DWF_DOUBLE), true);
        dwf_fermion *scaled = dwf_sweep_temporary(&sweep, wide);
        dwf_terms terms = {0};
        dwf_terms_add(&terms, rider->track.has_x ? source_norm : 0, wide);
        dwf_sweep_combine(&sweep, scaled, &terms);
        dwf_sweep_copy(&sweep, rider->result, scaled);
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    dwf_riders_destroy(riders);
    return DWF_OK;
}
