#include "pion_summary.h"

#include <math.h>
#include <stdlib.h>

#include "journal.h"
#include "statistics.h"
#include "text_file.h"

/* The derived numbers stand in one array: pion, j5q, the effective masses, the residual mass. */
typedef struct summary {
    int times, files;
    const int *window;
    int j5q, masses, residual_mass; /* where each starts */
    bool has_j5q;
    double *values, *errors;
} summary;

static void derive(const double *means, double *derived, const void *user)
{
    const summary *self = user;
    for (int i = 0; i < self->masses; i++)
        derived[i] = means[i];
    for (int t = 0; t < self->times / 2; t++)
        derived[self->masses + t] = effective_mass(means, self->times, t);
    double pion = 0, j5q = 0;
    for (int t = self->window[0]; t <= self->window[1]; t++) {
        pion += means[t];
        j5q += means[self->j5q + t];
    }
    derived[self->residual_mass] = j5q / pion;
}

static double number_at(const json_t *result, const char *name, int t)
{
    const json_t *number = json_array_get(json_object_get(result, name), t);
    return number ? json_number_value(number) : NAN;
}

static void analyse(summary *self, const json_t *results)
{
    estimator estimate = {self->masses, self->residual_mass + 1, derive, self};
    double *samples = allocate((size_t)self->files * estimate.inputs, sizeof *samples);
    for (int k = 0; k < self->files; k++) {
        double *sample = samples + (size_t)k * estimate.inputs;
        for (int t = 0; t < self->times; t++) {
            sample[t] = number_at(json_array_get(results, k), "pion", t);
            sample[self->j5q + t] = number_at(json_array_get(results, k), "j5q", t);
        }
    }
    self->values = allocate(estimate.outputs, sizeof(double));
    self->errors = allocate(estimate.outputs, sizeof(double));
    jackknife(&estimate, samples, self->files, self->values, self->errors);
    free(samples);
}

static void record_series(json_t *record, const summary *self, const char *name, int start,
                          int count)
{
    bool exists = start != self->j5q || self->has_j5q;
    char *error_name = format_text("%s_error", name);
    json_object_set_new(record, name, record_numbers(exists ? self->values + start : NULL, count));
    json_object_set_new(
        record, error_name,
        record_numbers(exists && self->files > 1 ? self->errors + start : NULL, count));
    free(error_name);
}

static void print_json(const summary *self, json_t *record, json_t *results)
{
    record_series(record, self, "pion", 0, self->times);
    record_series(record, self, "j5q", self->j5q, self->times);
    record_series(record, self, "effective_mass", self->masses, self->times / 2);
    json_object_set_new(record, "residual_mass", record_number(self->values[self->residual_mass]));
    json_object_set_new(record, "residual_mass_error",
                        record_number(self->errors[self->residual_mass]));
    json_object_set_new(record, "window", json_pack("[ii]", self->window[0], self->window[1]));
    json_object_set(record, "files", results);
    print_record(record);
}

static void print_files(const json_t *results)
{
    for (size_t k = 0; k < json_array_size(results); k++) {
        const json_t *result = json_array_get(results, k);
        char *path = printable(json_string_value(json_object_get(result, "file")));
        print("# %s: checksum %s, plaquette %.10f\n", path,
              json_string_value(json_object_get(result, "checksum")),
              json_number_value(json_object_get(result, "plaquette")));
        free(path);
    }
}

/* Every row has every column, with nan for what does not exist, so that any program reads it. */
static void print_cell(const summary *self, int index, bool exists)
{
    double value = exists ? self->values[index] : NAN, error = exists ? self->errors[index] : NAN;
    print("  %16.10e", isnan(value) ? NAN : value);
    if (self->files > 1)
        print(" %8.2e", isnan(error) ? NAN : error);
}

static void print_table(const summary *self)
{
    static const char *const columns[] = {"pion", "j5q", "effective_mass"};
    print("#   t");
    for (int i = 0; i < 3; i++)
        print("  %16s%s", columns[i], self->files > 1 ? "    error" : "");
    print("\n");
    for (int t = 0; t < self->times; t++) {
        print("%5d", t);
        print_cell(self, t, true);
        print_cell(self, self->j5q + t, true);
        print_cell(self, self->masses + t, t < self->times / 2);
        print("\n");
    }
    if (!self->has_j5q)
        return;
    print("# residual mass, over t = %d to %d: %.6e", self->window[0], self->window[1],
          self->values[self->residual_mass]);
    if (self->files > 1)
        print(" +- %.2e", self->errors[self->residual_mass]);
    print("\n");
}

void print_pion_summary(const quark_options *options, const int dims[4], const int window[2],
                        json_t *results, double seconds)
{
    int times = dims[3];
    summary self = {.times = times,
                    .files = (int)json_array_size(results),
                    .window = window,
                    .j5q = times,
                    .masses = 2 * times,
                    .residual_mass = 2 * times + times / 2,
                    .has_j5q = options->ls % 2 == 0};
    analyse(&self, results);
    if (options->json) {
        json_t *record = new_record(JOURNAL_PROGRAM);
        json_object_set_new(record, "parameters", record_parameters(options));
        json_object_set_new(record, "lattice", record_four(dims));
        json_object_set_new(record, "seconds", json_real(seconds));
        print_json(&self, record, results);
        json_decref(record);
    } else {
        print_parameters(options);
        print("# lattice %dx%dx%dx%d; t counts from the source\n", dims[0], dims[1], dims[2],
              times);
        print_files(results);
        print_table(&self);
    }
    free(self.errors);
    free(self.values);
}
