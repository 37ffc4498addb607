#include "solver/riders.h"

#include <math.h>
#include <string.h>

#include "core/status.h"

/* In single precision a rider's true residual stays near this, since none is ever replaced. */
static const double least_single_tolerance = 3e-7;

dwf_status dwf_riders_create(dwf_riders *riders, const dwf_fermion *like)
{
    riders->active = riders->count;
    riders->previous_alpha = 1;
    for (int j = 0; j < DWF_RIDER_BLOCK && riders->count > 0; j++)
        DWF_TRY(dwf_fermion_create_like(&riders->residuals[j], like));
    for (dwf_rider *rider = riders->list; rider < riders->list + riders->count; rider++) {
        rider->is_active = true;
        rider->zeta = rider->previous_zeta = 1;
        if (like->precision != DWF_DOUBLE)
            rider->tolerance = fmax(rider->tolerance, least_single_tolerance);
        DWF_TRY(dwf_fermion_create_like(&rider->p, like));
        if (rider->result->precision == like->precision)
            rider->x = rider->result;
        else
            DWF_TRY(dwf_fermion_create_like(&rider->x, like));
    }
    return DWF_OK;
}

void dwf_riders_destroy(dwf_riders *riders)
{
    for (int j = 0; j < DWF_RIDER_BLOCK; j++) {
        dwf_fermion_destroy(riders->residuals[j]);
        riders->residuals[j] = NULL;
    }
    for (dwf_rider *rider = riders->list; rider < riders->list + riders->count; rider++) {
        dwf_fermion_destroy(rider->p);
        if (rider->x != rider->result)
            dwf_fermion_destroy(rider->x);
    }
    riders->count = riders->active = 0;
}

int64_t dwf_riders_bytes(int count, dwf_precision results, const dwf_fermion *like)
{
    const int fields = count * (results == like->precision ? 1 : 2) + (count ? DWF_RIDER_BLOCK : 0);
    return fields * dwf_fermion_describe(like).bytes;
}

static void add_block(dwf_terms *terms, const dwf_riders *riders, const dwf_rider *rider,
                      const double *factors)
{
    dwf_terms_add(terms, factors[0], rider->p);
    for (int j = 0; j < rider->used_residuals; j++)
        dwf_terms_add(terms, factors[1 + j], riders->residuals[j]);
}

static void update_rider(dwf_sweep *sweep, const dwf_riders *riders, dwf_rider *rider)
{
    dwf_terms x = {0}, p = {0};
    add_block(&x, riders, rider, rider->x_factors);
    dwf_terms_add(&x, rider->has_fields, rider->x);
    dwf_sweep_combine(sweep, rider->x, &x);
    if (rider->is_active) {
        add_block(&p, riders, rider, rider->p_factors);
        dwf_sweep_combine(sweep, rider->p, &p);
    }
    memset(rider->x_factors, 0, sizeof rider->x_factors);
    memset(rider->p_factors, 0, sizeof rider->p_factors);
    rider->p_factors[0] = 1;
    rider->has_fields = true;
    rider->used_residuals = 0;
}

static dwf_status update_fields(dwf_riders *riders)
{
    for (int next = 0; next < riders->count;) {
        dwf_sweep sweep;
        dwf_sweep_begin(&sweep, riders->residuals[0]);
        for (; next < riders->count && sweep.operation_count + 2 <= DWF_SWEEP_OPERATIONS; next++)
            if (riders->list[next].used_residuals > 0 || !riders->list[next].has_fields)
                update_rider(&sweep, riders, &riders->list[next]);
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    riders->residual_count = 0;
    return DWF_OK;
}

/* One iteration that had these scalars, and started from the block's latest residual. */
static void follow(const dwf_riders *riders, dwf_rider *rider, double alpha, double beta,
                   double unit)
{
    const double zeta = rider->zeta, previous = rider->previous_zeta;
    const double next = zeta * previous * riders->previous_alpha /
                        (alpha * beta * (previous - zeta) +
                         previous * riders->previous_alpha * (1 + rider->extra_shift * alpha));
    const int latest = rider->used_residuals = riders->residual_count;
    for (int j = 0; j < latest; j++)
        rider->p_factors[j] *= beta * (zeta / previous) * (zeta / previous);
    rider->p_factors[latest] = zeta * unit;
    for (int j = 0; j <= latest; j++)
        rider->x_factors[j] += alpha * next / zeta * rider->p_factors[j];
    rider->previous_zeta = zeta;
    rider->zeta = next;
    rider->iterations++;
}

dwf_status dwf_riders_step(dwf_riders *riders, dwf_cg *cg, bool stop, double unit)
{
    const double beta = cg->beta != 0 ? cg->rr / cg->previous_rr : 0;
    cg->spare_r = riders->residuals[riders->residual_count];
    const dwf_status status = dwf_cg_step(cg, stop);
    riders->residuals[riders->residual_count] = cg->spare_r;
    cg->spare_r = NULL;
    DWF_TRY(status);

    riders->residual_count++;
    for (dwf_rider *rider = riders->list; rider < riders->list + riders->count; rider++) {
        if (!rider->is_active)
            continue;
        follow(riders, rider, cg->alpha, beta, unit);
        /* A margin, for the gap between this residual and the true one. */
        rider->is_active = fabs(rider->zeta) * sqrt(cg->rr) * unit > 0.9 * rider->tolerance;
        riders->active -= !rider->is_active;
    }
    riders->previous_alpha = cg->alpha;
    return riders->residual_count == DWF_RIDER_BLOCK ? update_fields(riders) : DWF_OK;
}

dwf_status dwf_riders_finish(dwf_riders *riders, double source_norm)
{
    for (int i = 0; i < riders->count; i++)
        riders->list[i].is_active = false;
    DWF_TRY(update_fields(riders));
    for (dwf_rider *rider = riders->list; rider < riders->list + riders->count; rider++) {
        dwf_sweep sweep;
        dwf_sweep_begin(&sweep, rider->x);
        const dwf_fermion *wide = dwf_sweep_in_precision(&sweep, rider->x, DWF_DOUBLE);
        dwf_fermion *scaled = dwf_sweep_temporary(&sweep, wide);
        dwf_sweep_combine(&sweep, scaled, DWF_TERMS({source_norm, wide}));
        dwf_sweep_copy(&sweep, rider->result, scaled);
        DWF_TRY(dwf_sweep_run(&sweep));
    }
    dwf_riders_destroy(riders);
    return DWF_OK;
}
