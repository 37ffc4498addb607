/* Jackknife errors, and what is derived from correlators. */
#ifndef TOOL_STATISTICS_H
#define TOOL_STATISTICS_H

/* Derives `outputs` numbers from the means of `inputs` numbers. */
typedef struct estimator {
    int inputs, outputs;
    void (*derive)(const double *means, double *derived, const void *user);
    const void *user;
} estimator;

/* `samples` is [count][inputs]. The values come from the mean of all samples. The errors are NaN
 * for a single sample, and where leaving one out gives NaN. */
void jackknife(const estimator *estimate, const double *samples, int count, double *values,
               double *errors);

/* The m with C(t) / C(t + 1) = cosh m (T/2 - t) / cosh m (T/2 - t - 1), for t below T/2, where C is
 * the correlator folded about T/2. NaN if there is none. */
double effective_mass(const double *correlator, int times, int t);

#endif
