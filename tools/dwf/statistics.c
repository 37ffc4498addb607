#include "statistics.h"

#include <math.h>
#include <stdlib.h>

#include "common/program.h"

/* `left_out` is a sample, or NULL. */
static void derive_from_totals(const estimator *estimate, const double *totals, int count,
                               const double *left_out, double *derived)
{
    double *means = allocate(estimate->inputs, sizeof *means);
    for (int i = 0; i < estimate->inputs; i++)
        means[i] = left_out ? (totals[i] - left_out[i]) / (count - 1) : totals[i] / count;
    estimate->derive(means, derived, estimate->user);
    free(means);
}

static double spread(const double *replicas, int count, size_t stride)
{
    double mean = 0, squares = 0;
    for (int k = 0; k < count; k++)
        mean += replicas[k * stride] / count;
    for (int k = 0; k < count; k++)
        squares += pow(replicas[k * stride] - mean, 2);
    return sqrt(squares * (count - 1) / count);
}

void jackknife(const estimator *estimate, const double *samples, int count, double *values,
               double *errors)
{
    size_t inputs = estimate->inputs, outputs = estimate->outputs;
    double *totals = allocate(inputs, sizeof *totals);
    double *replicas = allocate(count * outputs, sizeof *replicas);
    for (size_t i = 0; i < count * inputs; i++)
        totals[i % inputs] += samples[i];
    derive_from_totals(estimate, totals, count, NULL, values);
    for (int k = 0; count > 1 && k < count; k++)
        derive_from_totals(estimate, totals, count, samples + k * inputs, replicas + k * outputs);
    for (size_t i = 0; i < outputs; i++)
        errors[i] = count > 1 ? spread(replicas + i, count, outputs) : NAN;
    free(replicas);
    free(totals);
}

/* log(cosh m d / cosh m (d - 1)), without overflow. It lies between m - log 2 and m. */
static double log_cosh_ratio(double mass, int distance)
{
    return mass + log1p(exp(-2 * mass * distance)) - log1p(exp(-2 * mass * (distance - 1)));
}

static double folded(const double *correlator, int times, int t)
{
    return (correlator[t] + correlator[(times - t) % times]) / 2;
}

double effective_mass(const double *correlator, int times, int t)
{
    double target = log(folded(correlator, times, t) / folded(correlator, times, t + 1));
    if (!isfinite(target) || target < 0)
        return NAN;
    double low = target, high = target + M_LN2;
    for (int halvings = 0; halvings < 60; halvings++) {
        double middle = (low + high) / 2;
        *(log_cosh_ratio(middle, times / 2 - t) < target ? &low : &high) = middle;
    }
    return low;
}
