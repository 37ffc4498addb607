#include "solver/meter.h"

#include <math.h>
#include <string.h>

#include "core/status.h"
#include "lattice/walk.h"

static double larger(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

dwf_reading dwf_worst_reading(const dwf_reading *readings, int count)
{
    dwf_reading worst = {0};
    for (int c = 0; c < count; c++)
        worst = (dwf_reading){larger(worst.residual, readings[c].residual),
                              larger(worst.slice, readings[c].slice)};
    return worst;
}

dwf_status dwf_meter_create(dwf_meter *meter, const dwf_fermion *like, int columns, bool by_slice)
{
    *meter = (dwf_meter){.columns = columns, .by_slice = by_slice};
    DWF_TRY(dwf_fermion_create_like(&meter->residual, like));
    DWF_TRY(dwf_time_sums_create(&meter->residual_sums, like->lattice, columns));
    return by_slice ? dwf_time_sums_create(&meter->solution_sums, like->lattice, columns) : DWF_OK;
}

void dwf_meter_destroy(dwf_meter *meter)
{
    dwf_fermion_destroy(meter->residual);
    dwf_time_sums_destroy(&meter->residual_sums);
    dwf_time_sums_destroy(&meter->solution_sums);
    *meter = (dwf_meter){0};
}

int64_t dwf_meter_bytes(const dwf_fermion *like)
{
    return dwf_fermion_describe(like).bytes + 2 * dwf_time_sums_bytes(like->lattice, 1);
}

static void scale_in_sweep(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *scaled,
                           dwf_terms terms)
{
    dwf_terms_scale(&terms, meter->scale);
    dwf_sweep_combine(sweep, scaled, &terms);
    if (meter->columns > 1)
        dwf_sweep_weigh(sweep, scaled, &meter->column_scales, &meter->column_scales, scaled, NULL);
}

static dwf_status scaled_norms(dwf_meter *meter, const dwf_fermion *b, const double *scales,
                               double *norms)
{
    meter->scale = meter->columns > 1 ? 1 : scales[0];
    for (int c = 0; c < meter->columns; c++)
        meter->column_scales.at[c] = scales[c];
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, b);
    dwf_sweep_keep_totals(&sweep, norms, meter->columns);
    const dwf_fermion *wide = dwf_sweep_in_precision(&sweep, b, DWF_DOUBLE);
    dwf_fermion *scaled = dwf_sweep_temporary(&sweep, wide);
    scale_in_sweep(meter, &sweep, scaled, *DWF_TERMS({1, wide}));
    if (meter->columns > 1)
        dwf_sweep_real_dot_columns(&sweep, scaled, scaled);
    else
        dwf_sweep_norm2(&sweep, scaled);
    DWF_TRY(dwf_sweep_run(&sweep));
    for (int c = 0; c < meter->columns; c++)
        norms[c] = sqrt(norms[c]);
    return DWF_OK;
}

static void set_column_scales(dwf_meter *meter, const double *scales, const double *norms)
{
    meter->source_norm = 0;
    for (int c = 0; c < meter->columns; c++) {
        meter->column_norms.at[c] = norms[c] / scales[c];
        meter->column_scales.at[c] = norms[c] > 0 ? scales[c] / norms[c] : 0;
        meter->source_norm = larger(meter->source_norm, isfinite(norms[c]) ? norms[c] > 0 : NAN);
    }
}

dwf_status dwf_meter_set_source(dwf_meter *meter, const dwf_fermion *b)
{
    meter->parity = b->parity;
    double scales[DWF_MAX_LS] = {0}, norms[DWF_MAX_LS] = {0};
    for (int c = 0; c < meter->columns; c++)
        scales[c] = 1;
    DWF_TRY(scaled_norms(meter, b, scales, norms));
    bool is_extreme = false;
    for (int c = 0; c < meter->columns; c++) {
        scales[c] = norms[c] < 0x1p-200 ? 0x1p600 : norms[c] > 0x1p200 ? 0x1p-600 : 1;
        is_extreme = is_extreme || scales[c] != 1;
    }
    if (is_extreme)
        DWF_TRY(scaled_norms(meter, b, scales, norms));
    meter->source_norm = norms[0];
    if (meter->columns > 1) {
        set_column_scales(meter, scales, norms);
    } else if (is_extreme && norms[0] > 0 && isfinite(norms[0])) {
        const double to_one = ldexp(1, -ilogb(norms[0]));
        meter->scale *= to_one;
        meter->source_norm *= to_one;
    }
    return DWF_OK;
}

void dwf_meter_add_relative(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *x, double unit,
                            dwf_terms terms)
{
    dwf_terms_scale(&terms, unit * meter->source_norm / meter->scale);
    if (meter->columns == 1) {
        dwf_terms_add(&terms, 1, x);
        dwf_sweep_combine(sweep, x, &terms);
        return;
    }
    dwf_fermion *sum = dwf_sweep_temporary(sweep, x);
    dwf_sweep_combine(sweep, sum, &terms);
    dwf_sweep_weigh(sweep, x, &meter->column_norms, &meter->column_norms, sum, x);
}

void dwf_meter_clear_idle_columns(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *x)
{
    dwf_weights is_busy;
    for (int c = 0; c < meter->columns; c++)
        is_busy.at[c] = meter->column_norms.at[c] != 0;
    if (meter->columns > 1)
        dwf_sweep_weigh(sweep, x, &is_busy, &is_busy, x, NULL);
}

static void measure(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *scaled, dwf_terms terms,
                    const dwf_time_sums *sums)
{
    scaled = scaled ? scaled : dwf_sweep_temporary(sweep, meter->residual);
    scale_in_sweep(meter, sweep, scaled, terms);
    dwf_sweep_real_dot_sites(sweep, scaled, scaled, meter->columns, sums->by_site);
}

void dwf_meter_residual(dwf_meter *meter, dwf_sweep *sweep, dwf_terms terms, bool keep)
{
    measure(meter, sweep, keep ? meter->residual : NULL, terms, &meter->residual_sums);
}

void dwf_meter_solution(dwf_meter *meter, dwf_sweep *sweep, const dwf_fermion *x)
{
    if (meter->by_slice)
        measure(meter, sweep, NULL, *DWF_TERMS({1, x}), &meter->solution_sums);
}

static double slice_ratio(const dwf_meter *meter, int t, int column)
{
    const int at = t * meter->columns + column;
    const double rr = meter->residual_sums.by_time[at], xx = meter->solution_sums.by_time[at];
    return rr == 0 ? 0 : xx == 0 ? INFINITY : sqrt(rr / xx);
}

/* Of the slices whose ratio is not within `bound`; of all if that is negative. */
static dwf_reading read_column(const dwf_meter *meter, int column, double bound)
{
    double rr = 0, slice = 0;
    for (int t = 0; t < meter->residual->lattice->geometry.dims[3]; t++) {
        const double ratio = meter->by_slice ? slice_ratio(meter, t, column) : 0;
        rr += ratio <= bound ? 0 : meter->residual_sums.by_time[t * meter->columns + column];
        slice = fmax(slice, ratio);
    }
    return (dwf_reading){sqrt(rr) / meter->source_norm, slice};
}

dwf_status dwf_meter_read(dwf_meter *meter, dwf_reading *reading)
{
    DWF_TRY(dwf_time_sums_add_up(&meter->residual_sums, meter->parity));
    if (meter->by_slice)
        DWF_TRY(dwf_time_sums_add_up(&meter->solution_sums, meter->parity));
    for (int c = 0; c < meter->columns; c++)
        meter->readings[c] = read_column(meter, c, -1);
    *reading = dwf_worst_reading(meter->readings, meter->columns);
    return DWF_OK;
}

typedef struct dropping {
    const dwf_meter *meter;
    double bound;
    int parity;
} dropping;

static void zero_slice(double *site, const dwf_format *format, int s)
{
    const dwf_slice_place place = dwf_place_of_slice(format, s);
    for (int part = 0; part < 2 * DWF_ROWS; part++)
        memset(site + place.first + part * place.part_step, 0, 2 * sizeof *site);
}

static void drop_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const dropping *self = context;
    const dwf_fermion *r = self->meter->residual;
    const dwf_geometry *geometry = &r->lattice->geometry;
    for (int64_t slot = begin; slot < end; slot++) {
        int x[4];
        dwf_site_coords(geometry->local, r->lattice->walks[self->parity].site_at[slot], x);
        double *site = (double *)(r->data[self->parity] + slot * r->format.site_bytes);
        for (int s = 0; s < r->format.ls; s++)
            if (slice_ratio(self->meter, geometry->origin[3] + x[3], s % self->meter->columns) <=
                self->bound)
                zero_slice(site, &r->format, s);
    }
}

double dwf_meter_drop_good_slices(dwf_meter *meter, double bound)
{
    const dwf_lattice *lattice = meter->residual->lattice;
    for (int parity = 0; parity < 2; parity++)
        if (meter->residual->data[parity])
            dwf_walk_for(lattice, &lattice->walks[parity], drop_sites,
                         &(dropping){meter, bound, parity});
    double most = 0;
    for (int c = 0; c < meter->columns; c++)
        most = larger(most, read_column(meter, c, bound).residual);
    return most;
}
