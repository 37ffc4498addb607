#include "solver/krylov.h"

#include <math.h>

/* Beyond this a factor would not fit single precision. */
static const double largest_factor = 1e30;

static void open_sweep(dwf_krylov *k)
{
    dwf_sweep_begin(&k->sweep, k->r);
    dwf_sweep_keep_totals(&k->sweep, k->totals, sizeof k->totals / sizeof *k->totals);
}

void dwf_krylov_flush(dwf_krylov *k)
{
    if (k->status == DWF_OK && k->sweep.operation_count > 0) {
        const int stops = k->awaited_count > 0 ? dwf_sweep_share(&k->sweep, k->wants_stop) : -1;
        k->status = dwf_sweep_run(&k->sweep);
        if (k->status == DWF_OK && stops >= 0 && k->totals[stops] > 0)
            k->status = DWF_STOPPED;
    }
    for (int i = 0; i < k->awaited_count; i++) {
        const struct dwf_awaited *sum = &k->awaited[i];
        for (int c = 0; c < k->columns; c++)
            sum->out->at[c] =
                k->totals[sum->re + c] + (sum->im >= 0 ? k->totals[sum->im + c] : 0) * I;
    }
    k->awaited_count = 0;
    open_sweep(k);
}

/* A sweep with room for any one call's operations, and for that many more sums. */
static dwf_sweep *sweep_with_room(dwf_krylov *k, int sums)
{
    enum { MOST_ADDED = 3 };
    const dwf_sweep *sweep = &k->sweep;
    if (sweep->operation_count + MOST_ADDED > DWF_SWEEP_OPERATIONS ||
        sweep->field_count + MOST_ADDED > DWF_SWEEP_FIELDS ||
        sweep->temporary_count == DWF_SWEEP_TEMPORARIES ||
        sweep->weighing_count == DWF_SWEEP_WEIGHINGS || sweep->sum_count + sums > 2 * DWF_MAX_LS)
        dwf_krylov_flush(k);
    return &k->sweep;
}

static const dwf_fermion *apply_once(dwf_krylov *k, bool is_adjoint, dwf_fermion *out,
                                     const dwf_fermion *in)
{
    if (k->op->anticipate)
        k->op->anticipate(k->op, sweep_with_room(k, 0), is_adjoint, in);
    dwf_krylov_flush(k);
    dwf_terms terms = {0};
    if (k->status == DWF_OK)
        k->status = k->op->apply(k->op, is_adjoint, in, true, &k->sweep, &terms);
    dwf_sweep_keep_totals(&k->sweep, k->totals, sizeof k->totals / sizeof *k->totals);
    if (!out && terms.count == 1 && terms.term[0].factor == 1)
        return terms.term[0].field;
    out = out ? out : dwf_sweep_temporary(&k->sweep, in);
    dwf_sweep_combine(&k->sweep, out, &terms);
    return out;
}

const dwf_fermion *dwf_krylov_apply(dwf_krylov *k, dwf_mode mode, dwf_fermion *out,
                                    const dwf_fermion *in)
{
    if (k->squares)
        return apply_once(k, true, out, apply_once(k, false, k->between, in));
    return apply_once(k, mode == DWF_ADJOINT, out, in);
}

const dwf_fermion *dwf_krylov_precondition(dwf_krylov *k, const dwf_fermion *in)
{
    return k->lifts ? apply_once(k, true, k->between, in) : in;
}

void dwf_krylov_copy(dwf_krylov *k, dwf_fermion *out, const dwf_fermion *in)
{
    dwf_sweep_copy(sweep_with_room(k, 0), out, in);
}

void dwf_krylov_axpy(dwf_krylov *k, dwf_fermion *out, const dwf_fermion *y, int sign,
                     const dwf_scalar *a, const dwf_fermion *x)
{
    if (k->status != DWF_OK)
        return;
    dwf_weights weights;
    bool is_zero = true;
    for (int s = 0; s < x->format.ls; s++) {
        weights.at[s] = sign * a->at[s % k->columns];
        is_zero = is_zero && weights.at[s] == 0;
    }
    if (!is_zero)
        dwf_sweep_weigh(sweep_with_room(k, 0), out, &weights, &weights, x, y);
    else if (out != y)
        dwf_sweep_combine(sweep_with_room(k, 0), out, &(dwf_terms){y != NULL, {{1, y}}});
}

void dwf_krylov_descend(dwf_krylov *k, const dwf_scalar *alpha, const dwf_fermion *p,
                        const dwf_fermion *q)
{
    /* x comes second, since q may be about to go; so r must wait if it is p. */
    const bool r_waits = p == k->r;
    if (!r_waits)
        dwf_krylov_axpy(k, k->r, k->r, -1, alpha, q);
    dwf_krylov_axpy(k, k->x, k->has_x ? k->x : NULL, +1, alpha, p);
    if (r_waits)
        dwf_krylov_axpy(k, k->r, k->r, -1, alpha, q);
    k->has_x = k->has_x || k->status == DWF_OK;
}

static int add_real_dot(dwf_krylov *k, const dwf_fermion *x, const dwf_fermion *y)
{
    return k->columns > 1 ? dwf_sweep_real_dot_columns(&k->sweep, x, y)
                          : dwf_sweep_real_dot(&k->sweep, x, y);
}

void dwf_krylov_real_dot(dwf_krylov *k, dwf_scalar *out, const dwf_fermion *x, const dwf_fermion *y)
{
    sweep_with_room(k, k->columns);
    k->awaited[k->awaited_count++] = (struct dwf_awaited){out, add_real_dot(k, x, y), -1};
}

/* Im <x, y> is Re <i x, y>. */
void dwf_krylov_dot(dwf_krylov *k, dwf_scalar *out, const dwf_fermion *x, const dwf_fermion *y)
{
    dwf_sweep *sweep = sweep_with_room(k, 2 * k->columns);
    dwf_fermion *turned = dwf_sweep_temporary(sweep, x);
    dwf_sweep_times_i(sweep, turned, x);
    const int re = add_real_dot(k, x, y), im = add_real_dot(k, turned, y);
    k->awaited[k->awaited_count++] = (struct dwf_awaited){out, re, im};
}

static void divide_where(dwf_krylov *k, const bool *wanted, dwf_scalar *out, const dwf_scalar *a,
                         const dwf_scalar *b)
{
    if (k->awaited_count > 0)
        dwf_krylov_flush(k);
    for (int c = 0; c < k->columns; c++) {
        const bool divides = k->status == DWF_OK && wanted[c] && a->at[c] != 0;
        if (divides && !isfinite(cabs(a->at[c]) + cabs(b->at[c])))
            k->status = DWF_NOT_FINITE;
        else if (divides && !(cabs(a->at[c]) < largest_factor * cabs(b->at[c])))
            k->status = DWF_STALLED;
        out->at[c] = divides && k->status == DWF_OK ? a->at[c] / b->at[c] : 0;
    }
}

void dwf_krylov_divide(dwf_krylov *k, dwf_scalar *out, const dwf_scalar *a, const dwf_scalar *b)
{
    divide_where(k, k->is_active, out, a, b);
}

void dwf_krylov_beta(dwf_krylov *k, dwf_scalar *out, const dwf_scalar *now, dwf_scalar *before)
{
    divide_where(k, k->goes_on, out, now, before);
    *before = *now;
}
