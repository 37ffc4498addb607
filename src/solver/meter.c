#include "solver/meter.h"

#include <math.h>
#include <string.h>

#include "core/status.h"
#include "lattice/walk.h"

dwf_status dwf_meter_create(dwf_meter *meter, const dwf_fermion *like, bool by_slice)
{
    *meter = (dwf_meter){.by_slice = by_slice};
    DWF_TRY(dwf_fermion_create_like(&meter->residual, like));
    DWF_TRY(dwf_time_sums_create(&meter->residual_sums, like->lattice, 1));
    return by_slice ? dwf_time_sums_create(&meter->solution_sums, like->lattice, 1) : DWF_OK;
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

static dwf_status scaled_norm(const dwf_fermion *b, double scale, double *norm)
{
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, b);
    const dwf_fermion *wide = dwf_sweep_in_precision(&sweep, b, DWF_DOUBLE);
    dwf_fermion *scaled = dwf_sweep_temporary(&sweep, wide);
    dwf_sweep_combine(&sweep, scaled, DWF_TERMS({scale, wide}));
    const int norm2 = dwf_sweep_norm2(&sweep, scaled);
    DWF_TRY(dwf_sweep_run(&sweep));
    *norm = sqrt(sweep.totals[norm2]);
    return DWF_OK;
}

dwf_status dwf_meter_set_source(dwf_meter *meter, const dwf_fermion *b)
{
    meter->parity = b->parity;
    meter->scale = 1;
    DWF_TRY(scaled_norm(b, meter->scale, &meter->source_norm));
    if (meter->source_norm < 0x1p-200 || meter->source_norm > 0x1p200) {
        meter->scale = meter->source_norm < 1 ? 0x1p600 : 0x1p-600;
        DWF_TRY(scaled_norm(b, meter->scale, &meter->source_norm));
    }
    if (meter->source_norm > 0 && isfinite(meter->source_norm) && meter->scale != 1) {
        const double to_one = ldexp(1, -ilogb(meter->source_norm));
        meter->scale *= to_one;
        meter->source_norm *= to_one;
    }
    return DWF_OK;
}

static void measure(const dwf_meter *meter, dwf_sweep *sweep, dwf_fermion *scaled, dwf_terms terms,
                    const dwf_time_sums *sums)
{
    scaled = scaled ? scaled : dwf_sweep_temporary(sweep, meter->residual);
    dwf_terms_scale(&terms, meter->scale);
    dwf_sweep_combine(sweep, scaled, &terms);
    dwf_sweep_real_dot_sites(sweep, scaled, scaled, 1, sums->by_site);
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

static double slice_ratio(const dwf_meter *meter, int t)
{
    const double rr = meter->residual_sums.by_time[t], xx = meter->solution_sums.by_time[t];
    return rr == 0 ? 0 : xx == 0 ? INFINITY : sqrt(rr / xx);
}

dwf_status dwf_meter_read(dwf_meter *meter, dwf_reading *reading)
{
    DWF_TRY(dwf_time_sums_add_up(&meter->residual_sums, meter->parity));
    if (meter->by_slice)
        DWF_TRY(dwf_time_sums_add_up(&meter->solution_sums, meter->parity));
    double rr = 0, slice = 0;
    for (int t = 0; t < meter->residual->lattice->geometry.dims[3]; t++) {
        rr += meter->residual_sums.by_time[t];
        slice = meter->by_slice ? fmax(slice, slice_ratio(meter, t)) : 0;
    }
    *reading = (dwf_reading){sqrt(rr) / meter->source_norm, slice};
    return DWF_OK;
}

typedef struct dropping {
    const dwf_meter *meter;
    double bound;
    int parity;
} dropping;

static void drop_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const dropping *self = context;
    const dwf_fermion *r = self->meter->residual;
    const dwf_geometry *geometry = &r->lattice->geometry;
    for (int64_t slot = begin; slot < end; slot++) {
        int x[4];
        dwf_site_coords(geometry->local, r->lattice->walks[self->parity].site_at[slot], x);
        if (slice_ratio(self->meter, geometry->origin[3] + x[3]) <= self->bound)
            memset(r->data[self->parity] + slot * r->format.site_bytes, 0, r->format.site_bytes);
    }
}

double dwf_meter_drop_good_slices(dwf_meter *meter, double bound)
{
    const dwf_lattice *lattice = meter->residual->lattice;
    for (int parity = 0; parity < 2; parity++)
        if (meter->residual->data[parity])
            dwf_walk_for(lattice, &lattice->walks[parity], drop_sites,
                         &(dropping){meter, bound, parity});
    double rr = 0;
    for (int t = 0; t < lattice->geometry.dims[3]; t++)
        rr += slice_ratio(meter, t) <= bound ? 0 : meter->residual_sums.by_time[t];
    return sqrt(rr) / meter->source_norm;
}
