/* An iteration is two halves, each ending in one global sum, and each the epilogue of an operator.
 * Since A p = A r + beta A p_old, the operator can act on r, and p needs no sweep of its own. */
#include "solver/cg.h"

#include <math.h>

#include "core/status.h"

/* One track gains little from more. Where x moves along q, it pays only if q is the smaller. */
static int backlog_capacity(dwf_equation equation, bool has_riders, const dwf_fermion *like)
{
    if (has_riders)
        return DWF_LONGEST_BACKLOG;
    if (equation == DWF_EQUATION_GENERAL)
        return like->precision == DWF_FIXED ? 3 : 0;
    return equation == DWF_EQUATION_NORMAL ? 4 : 0;
}

/* The sum of many steps needs more than 16 bits. */
static dwf_fermion shape_of_sums(const dwf_fermion *like)
{
    return dwf_fermion_shape(like->lattice, like->format.ls, dwf_computed_in(like->precision),
                             like->parity);
}

dwf_status dwf_cg_create(dwf_cg *cg, dwf_linear *op, dwf_equation equation, bool has_riders,
                         const dwf_fermion *like)
{
    *cg = (dwf_cg){
        .op = op, .equation = equation, .backlog = {.track_count = 1, .tracks = {&cg->own}}};
    DWF_TRY(op->prepare(op, like));
    DWF_TRY(dwf_fermion_create_like(&cg->r, like));
    DWF_TRY(dwf_fermion_create_like(&cg->q, like));
    const dwf_fermion sums = shape_of_sums(like);
    DWF_TRY(dwf_fermion_create_like(&cg->own.x, &sums));
    DWF_TRY(dwf_fermion_create_like(&cg->lag, &sums));
    if (equation != DWF_EQUATION_GENERAL)
        DWF_TRY(dwf_fermion_create_like(&cg->own.p, like));
    return dwf_backlog_create(&cg->backlog, backlog_capacity(equation, has_riders, like), like);
}

void dwf_cg_destroy(dwf_cg *cg)
{
    dwf_fermion_destroy(cg->r);
    dwf_fermion_destroy(cg->q);
    dwf_fermion_destroy(cg->own.x);
    dwf_fermion_destroy(cg->own.p);
    dwf_fermion_destroy(cg->lag);
    dwf_backlog_destroy(&cg->backlog);
    *cg = (dwf_cg){0};
}

int64_t dwf_cg_bytes(dwf_equation equation, bool has_riders, const dwf_fermion *like)
{
    const dwf_fermion sums = shape_of_sums(like);
    const int fields =
        2 + (equation != DWF_EQUATION_GENERAL) + backlog_capacity(equation, has_riders, like);
    return fields * dwf_fermion_describe(like).bytes + 2 * dwf_fermion_describe(&sums).bytes;
}

dwf_status dwf_cg_set_residual(dwf_cg *cg, const dwf_fermion *residual, double factor,
                               double rescaled)
{
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, cg->r);
    dwf_fermion *scaled = dwf_sweep_temporary(&sweep, residual);
    dwf_sweep_combine(&sweep, scaled,
                      DWF_TERMS({factor, dwf_linear_rotated(cg->op, &sweep, residual, false)}));
    const int rr = dwf_sweep_norm2(&sweep, scaled);
    dwf_sweep_copy(&sweep, cg->r, scaled);
    DWF_TRY(dwf_sweep_run(&sweep));

    cg->rr = sweep.totals[rr];
    cg->r_was_anticipated = false;
    cg->r_was_replaced = rescaled != 0;
    cg->previous_rr *= rescaled * rescaled;
    cg->beta = rescaled != 0 ? rescaled * cg->rr / cg->previous_rr : 0;
    cg->lag_factor *= rescaled;
    cg->inverse_rr_sum = rescaled != 0 ? cg->inverse_rr_sum / (rescaled * rescaled) : 0;
    return DWF_OK;
}

static void anticipate(const dwf_cg *cg, dwf_sweep *sweep, bool is_adjoint, const dwf_fermion *in)
{
    if (cg->op->anticipate)
        cg->op->anticipate(cg->op, sweep, is_adjoint, in);
}

/* out = factor out + weight in, where a factor of 0 does not read `out`. */
static void update(dwf_sweep *sweep, dwf_fermion *out, double factor, double weight,
                   const dwf_fermion *in)
{
    dwf_terms terms = {0};
    dwf_terms_add(&terms, factor, out);
    dwf_terms_add(&terms, weight, in);
    dwf_sweep_combine(sweep, out, &terms);
}

/* A positive A is applied to p itself, and so is any other after r was replaced, which clears the
 * rounding errors that q has gathered. */
static bool applies_to_p(const dwf_cg *cg)
{
    return cg->equation == DWF_EQUATION_POSITIVE ||
           (cg->equation == DWF_EQUATION_NORMAL && cg->r_was_replaced);
}

/* Otherwise p can wait for x. */
static bool needs_p_early(const dwf_cg *cg)
{
    return applies_to_p(cg) || cg->shift != 0;
}

static bool defers_x_and_p(const dwf_cg *cg)
{
    return cg->backlog.capacity > 0 && !needs_p_early(cg) && cg->inverse_rr_sum == 0;
}

static bool has_riders(const dwf_cg *cg)
{
    for (int i = 1; i < cg->backlog.track_count; i++)
        if (!cg->backlog.tracks[i]->is_ended)
            return true;
    return false;
}

/* Sets q, and the curvature along the new direction. */
static dwf_status find_direction(dwf_cg *cg, bool stop, double *curvature)
{
    const bool is_general = cg->equation == DWF_EQUATION_GENERAL;
    dwf_sweep sweep;
    dwf_terms terms;
    if (applies_to_p(cg)) {
        dwf_sweep_begin(&sweep, cg->own.p);
        update(&sweep, cg->own.p, cg->beta, 1, cg->r);
        anticipate(cg, &sweep, false, cg->own.p);
        DWF_TRY(dwf_sweep_run(&sweep));
        DWF_TRY(cg->op->apply(cg->op, false, cg->own.p, true, &sweep, &terms));
    } else {
        DWF_TRY(cg->op->apply(cg->op, is_general, cg->r, cg->r_was_anticipated, &sweep, &terms));
        dwf_terms_add(&terms, cg->beta, cg->last_q);
    }
    dwf_sweep_combine(&sweep, cg->q, &terms);
    const bool is_positive = cg->equation == DWF_EQUATION_POSITIVE;
    const int unshifted =
        is_positive ? dwf_sweep_real_dot(&sweep, cg->own.p, cg->q) : dwf_sweep_norm2(&sweep, cg->q);
    if (!is_positive)
        anticipate(cg, &sweep, !is_general, cg->q);
    if (needs_p_early(cg) && !applies_to_p(cg))
        update(&sweep, cg->own.p, cg->beta, 1, cg->r);
    const int pp = cg->shift != 0 ? dwf_sweep_norm2(&sweep, cg->own.p) : unshifted;
    const int stops = dwf_sweep_share(&sweep, stop);
    DWF_TRY(dwf_sweep_run(&sweep));
    *curvature = sweep.totals[unshifted] + cg->shift * sweep.totals[pp];
    return sweep.totals[stops] > 0 ? DWF_STOPPED : DWF_OK;
}

static void move_correction(dwf_cg *cg, dwf_sweep *sweep)
{
    const dwf_fermion *direction = cg->own.p ? cg->own.p : cg->q;
    if (cg->own.p && !needs_p_early(cg))
        update(sweep, cg->own.p, cg->beta, 1, cg->r);
    update(sweep, cg->own.x, cg->own.has_x, cg->alpha, direction);
    if (cg->inverse_rr_sum > 0)
        update(sweep, cg->lag, cg->lag_factor, cg->alpha, direction);
    cg->own.has_x = true;
}

/* Notes the step's move in the backlog. r or q may then be a spare field, which holds nothing. */
static dwf_status put_off_move(dwf_cg *cg)
{
    dwf_backlog *backlog = &cg->backlog;
    const bool is_general = cg->equation == DWF_EQUATION_GENERAL;
    dwf_fermion **latest = is_general ? &cg->q : &cg->r;
    const double beta = is_general ? 0 : cg->beta;
    if (backlog->count == backlog->capacity)
        return dwf_backlog_clear_with(backlog, *latest, beta, cg->alpha);
    *latest = dwf_backlog_keep(backlog, *latest);
    dwf_backlog_note(backlog, &cg->own, 1, beta, cg->alpha);
    return DWF_OK;
}

/* Moves the correction and r by alpha along the direction. */
static dwf_status descend(dwf_cg *cg)
{
    const bool is_general = cg->equation == DWF_EQUATION_GENERAL;
    dwf_sweep sweep;
    const dwf_fermion *q = cg->last_q = cg->q, *old_r = cg->r;
    if (defers_x_and_p(cg))
        DWF_TRY(put_off_move(cg));
    dwf_terms terms = *DWF_TERMS({1, q});
    if (cg->equation == DWF_EQUATION_POSITIVE)
        dwf_sweep_begin(&sweep, cg->r);
    else
        DWF_TRY(cg->op->apply(cg->op, !is_general, q, true, &sweep, &terms));
    if (!defers_x_and_p(cg)) {
        move_correction(cg, &sweep);
        cg->r = has_riders(cg) ? dwf_backlog_keep(&cg->backlog, cg->r) : cg->r;
    }

    dwf_terms_add(&terms, cg->shift, cg->own.p);
    dwf_terms_scale(&terms, -cg->alpha);
    dwf_terms_add(&terms, 1, old_r);
    dwf_sweep_combine(&sweep, cg->r, &terms);
    const int rr = dwf_sweep_norm2(&sweep, cg->r);
    if (cg->equation != DWF_EQUATION_POSITIVE)
        anticipate(cg, &sweep, is_general, cg->r);
    DWF_TRY(dwf_sweep_run(&sweep));
    cg->last_beta = cg->beta != 0 ? cg->rr / cg->previous_rr : 0;
    cg->previous_rr = cg->rr;
    cg->rr = sweep.totals[rr];
    return DWF_OK;
}

dwf_status dwf_cg_step(dwf_cg *cg, bool stop)
{
    if (cg->own.used > 0 && !defers_x_and_p(cg))
        DWF_TRY(dwf_backlog_clear(&cg->backlog));
    double curvature = 0;
    DWF_TRY(find_direction(cg, stop, &curvature));
    if (!isfinite(curvature))
        return DWF_NOT_FINITE;
    /* Beyond this a factor would not fit single precision. */
    if (!(curvature > 1e-30 * cg->rr))
        return DWF_STALLED;
    cg->alpha = cg->rr / curvature;
    DWF_TRY(descend(cg));

    cg->beta = cg->rr / cg->previous_rr;
    cg->r_was_anticipated = true;
    cg->r_was_replaced = false;
    /* The residuals are orthogonal, so the best weights are their inverse squares. */
    if (cg->inverse_rr_sum > 0 && cg->rr > 0 && isfinite(cg->rr)) {
        cg->lag_factor = cg->inverse_rr_sum / (cg->inverse_rr_sum + 1 / cg->rr);
        cg->inverse_rr_sum += 1 / cg->rr;
    } else {
        cg->lag_factor = cg->inverse_rr_sum = 0;
    }
    return isfinite(cg->rr) ? DWF_OK : DWF_NOT_FINITE;
}

void dwf_cg_start_smoothing(dwf_cg *cg)
{
    if (cg->inverse_rr_sum == 0 && cg->rr > 0)
        cg->inverse_rr_sum = 1 / cg->rr;
}

double dwf_cg_smoothed_rr(const dwf_cg *cg)
{
    return cg->inverse_rr_sum > 0 ? 1 / cg->inverse_rr_sum : cg->rr;
}

dwf_terms dwf_cg_take_correction(dwf_cg *cg, double lags)
{
    dwf_terms terms = {0};
    dwf_terms_add(&terms, cg->own.has_x, cg->own.x);
    dwf_terms_add(&terms, lags * cg->lag_factor, cg->lag);
    cg->own.has_x = false;
    return terms;
}
