#include "solver/best.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/status.h"

bool dwf_best_meets(const dwf_best *best, dwf_reading reading)
{
    return reading.residual <= best->tolerance && reading.slice <= best->tolerance;
}

void dwf_best_reset(dwf_best *best, double residual)
{
    best->worst = (dwf_reading){residual, residual};
    for (int c = 0; c < best->meter->columns; c++)
        best->columns[c] = best->worst;
}

static bool is_better(const dwf_best *best, dwf_reading new, dwf_reading old)
{
    if (best->meter->by_slice && new.residual <= best->tolerance && old.residual <= best->tolerance)
        return new.slice < old.slice;
    return !(new.residual >= old.residual);
}

dwf_status dwf_best_update(dwf_best *best, const dwf_fermion *iterate)
{
    const int columns = best->meter->columns;
    const dwf_reading *readings = best->meter->readings;
    const bool is_finite = isfinite(dwf_worst_reading(readings, columns).residual);
    dwf_weights takes, keeps;
    int taken = 0;
    for (int c = 0; c < columns; c++) {
        const bool is_taken = is_finite && is_better(best, readings[c], best->columns[c]);
        best->columns[c] = is_taken ? readings[c] : best->columns[c];
        takes.at[c] = is_taken;
        keeps.at[c] = !is_taken;
        taken += is_taken;
    }
    best->worst = dwf_worst_reading(best->columns, columns);
    best->is_last = taken == columns;
    if (taken == 0 || taken == columns)
        return taken ? dwf_fermion_copy(best->x, iterate) : DWF_OK;
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, iterate);
    dwf_sweep_weigh(&sweep, best->x, &keeps, &keeps, best->x, NULL);
    dwf_sweep_weigh(&sweep, best->x, &takes, &takes,
                    dwf_sweep_in_precision(&sweep, iterate, best->x->precision), best->x);
    return dwf_sweep_run(&sweep);
}

static dwf_status explain(const dwf_best *best, int column, const dwf_solve_stats *stats)
{
    if (stats->status == DWF_NOT_FINITE)
        return DWF_FAIL(DWF_NOT_FINITE,
                        "a number that is not finite turned up after %" PRId64
                        " iterations: check the source, the guess and the links",
                        stats->iterations);
    char which[32] = "";
    if (best->meter->columns > 1)
        snprintf(which, sizeof which, " for column %d", column);
    const bool slice_failed = stats->residual <= best->tolerance;
    return DWF_FAIL(stats->status,
                    "the solve%s ended (%s) after %" PRId64
                    " iterations, with a true residual%s of %.3g for a tolerance of %.3g",
                    which, dwf_status_name(stats->status), stats->iterations,
                    slice_failed ? " on its worst time slice" : "",
                    slice_failed ? stats->slice_residual : stats->residual, best->tolerance);
}

dwf_status dwf_best_report(const dwf_best *best, dwf_status ended, int64_t iterations,
                           dwf_solve_stats *stats)
{
    for (int c = 0; c < best->meter->columns; c++) {
        const dwf_reading reading = best->columns[c];
        stats[c] = (dwf_solve_stats){.status = dwf_best_meets(best, reading) ? DWF_OK : ended,
                                     .iterations = iterations,
                                     .residual = reading.residual,
                                     .slice_residual = best->meter->by_slice ? reading.slice : 0};
    }
    for (int c = 0; c < best->meter->columns; c++)
        if (stats[c].status != DWF_OK)
            return explain(best, c, &stats[c]);
    return DWF_OK;
}
