/* The public algebra of fermion fields. */
#include "core/status.h"
#include "lattice/sweep.h"
#include "lattice/time_sums.h"

dwf_status dwf_fermion_zero(dwf_fermion *field)
{
    DWF_REQUIRE(field, "the field is NULL");
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, field);
    dwf_sweep_combine(&sweep, field, &(dwf_terms){0});
    return dwf_sweep_run(&sweep);
}

dwf_status dwf_fermion_copy(dwf_fermion *out, const dwf_fermion *in)
{
    DWF_TRY(dwf_fermion_check_pair(out, in, DWF_SAME_LS | DWF_SAME_PARITY));
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, out);
    dwf_sweep_copy(&sweep, out, in);
    return dwf_sweep_run(&sweep);
}

static const dwf_fermion *times_i(dwf_sweep *sweep, const dwf_fermion *x)
{
    dwf_fermion *turned = dwf_sweep_temporary(sweep, x);
    dwf_sweep_times_i(sweep, turned, x);
    return turned;
}

static void add_complex_term(dwf_sweep *sweep, dwf_terms *terms, dwf_complex a,
                             const dwf_fermion *x)
{
    dwf_terms_add(terms, a.re, x);
    if (a.im != 0)
        dwf_terms_add(terms, a.im, times_i(sweep, x));
}

dwf_status dwf_fermion_axpby(dwf_fermion *out, dwf_complex a, const dwf_fermion *x, dwf_complex b,
                             const dwf_fermion *y)
{
    DWF_TRY(dwf_fermion_check_pair(out, x, DWF_SAME_SHAPE));
    DWF_TRY(dwf_fermion_check_pair(out, y, DWF_SAME_SHAPE));
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, out);
    dwf_terms terms = {0};
    add_complex_term(&sweep, &terms, b, y);
    add_complex_term(&sweep, &terms, a, x);
    dwf_sweep_combine(&sweep, out, &terms);
    return dwf_sweep_run(&sweep);
}

dwf_status dwf_fermion_scale(dwf_fermion *x, dwf_complex a)
{
    return dwf_fermion_axpby(x, a, x, (dwf_complex){0}, x);
}

dwf_status dwf_fermion_axpy(dwf_fermion *y, dwf_complex a, const dwf_fermion *x)
{
    return dwf_fermion_axpby(y, a, x, (dwf_complex){.re = 1}, y);
}

/* The sums below give `parts` numbers for each bin: Re <x, y>, and then Im <x, y> = Re <i x, y>. */
static dwf_status check_sum(const dwf_fermion *x, const dwf_fermion *y, const double *results)
{
    DWF_REQUIRE(results, "the place for the result is NULL");
    return dwf_fermion_check_pair(x, y, DWF_SAME_SHAPE);
}

static dwf_status sum_sites(const dwf_fermion *x, const dwf_fermion *y, bool by_column, int parts,
                            double *results)
{
    DWF_TRY(check_sum(x, y, results));
    const int bins = by_column ? x->format.ls : 1;
    double totals[2 * DWF_MAX_LS];
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, x);
    dwf_sweep_keep_totals(&sweep, totals, 2 * DWF_MAX_LS);
    for (int part = 0; part < parts; part++)
        (by_column ? dwf_sweep_real_dot_columns
                   : dwf_sweep_real_dot)(&sweep, part ? times_i(&sweep, x) : x, y);
    DWF_TRY(dwf_sweep_run(&sweep));
    for (int part = 0; part < parts; part++)
        for (int bin = 0; bin < bins; bin++)
            results[bin * parts + part] = totals[part * bins + bin];
    return DWF_OK;
}

static dwf_status sum_slices_with(dwf_time_sums *sums, const dwf_fermion *x, const dwf_fermion *y,
                                  int parts, double *results)
{
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, x);
    for (int part = 0; part < parts; part++) {
        DWF_TRY(dwf_time_sums_create(&sums[part], x->lattice, 1));
        dwf_sweep_real_dot_sites(&sweep, part ? times_i(&sweep, x) : x, y, 1, sums[part].by_site);
    }
    DWF_TRY(dwf_sweep_run(&sweep));
    for (int part = 0; part < parts; part++) {
        DWF_TRY(dwf_time_sums_add_up(&sums[part], x->parity));
        for (int t = 0; t < x->lattice->geometry.dims[3]; t++)
            results[t * parts + part] = sums[part].by_time[t];
    }
    return DWF_OK;
}

static dwf_status sum_slices(const dwf_fermion *x, const dwf_fermion *y, int parts, double *results)
{
    DWF_TRY(check_sum(x, y, results));
    dwf_time_sums sums[2] = {0};
    const dwf_status status = sum_slices_with(sums, x, y, parts, results);
    dwf_time_sums_destroy(&sums[0]);
    dwf_time_sums_destroy(&sums[1]);
    return status;
}

dwf_status dwf_fermion_norm2(const dwf_fermion *x, double *norm2)
{
    return sum_sites(x, x, false, 1, norm2);
}

dwf_status dwf_fermion_norm2_by_time(const dwf_fermion *x, double *norm2)
{
    return sum_slices(x, x, 1, norm2);
}

dwf_status dwf_fermion_norm2_by_column(const dwf_fermion *x, double *norm2)
{
    return sum_sites(x, x, true, 1, norm2);
}

dwf_status dwf_fermion_dot(const dwf_fermion *x, const dwf_fermion *y, dwf_complex *dot)
{
    return sum_sites(x, y, false, 2, (double *)dot);
}

dwf_status dwf_fermion_dot_by_time(const dwf_fermion *x, const dwf_fermion *y, dwf_complex *dot)
{
    return sum_slices(x, y, 2, (double *)dot);
}

dwf_status dwf_fermion_dot_by_column(const dwf_fermion *x, const dwf_fermion *y, dwf_complex *dot)
{
    return sum_sites(x, y, true, 2, (double *)dot);
}
