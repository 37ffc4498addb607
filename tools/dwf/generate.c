#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands.h"
#include "gauge_file.h"
#include "output_file.h"
#include "progress.h"
#include "statistics.h"

enum { MAX_SWEEPS = 10000000, MAX_FILES = 100000, MAX_OVERRELAXATIONS = 1000, BLOCKS = 10 };
enum { START_HOT, START_COLD };
static const char *const start_names[] = {"hot", "cold", NULL};

typedef struct chain {
    const invocation *run;
    gauge_input shape;
    double beta;
    uint64_t seed;
    int sweeps, overrelaxations, start, count, interval, format;
    bool json;
    dwf_write_options write;
    dwf_gauge_labels labels;

    dwf_gauge *gauge;
    int kept;               /* files of an earlier run */
    int first_sweep, sweep; /* made before this run, and so far */
    double *plaquettes;     /* after each sweep of this run */
    json_t *files;
} chain;

static int sweep_of_file(const chain *self, int index)
{
    return self->sweeps + index * self->interval;
}

/* Text to free. */
static char *path_of_file(const chain *self, int index)
{
    const char *out = self->run->operands[0];
    return self->count == 1 ? format_text("%s", out)
                            : format_text("%s.%d", out, sweep_of_file(self, index));
}

/* With the lattice and the sweep's number, the label fixes the links. */
static void write_labels(chain *self)
{
    snprintf(self->labels.ensemble_id, DWF_LABEL_BYTES, "quenched-wilson");
    snprintf(self->labels.ensemble_label, DWF_LABEL_BYTES,
             "beta %.15g seed %" PRIu64 " start %s overrelax %d libdwf %s", self->beta, self->seed,
             start_names[self->start], self->overrelaxations, dwf_version());
    self->write.labels = &self->labels;
}

static bool belongs_to_chain(const chain *self, const char *path, int index)
{
    dwf_file_info info;
    return dwf_gauge_file_info(self->run->lattice.comm, path, self->shape.dims, &info) == DWF_OK &&
           info.precision == DWF_DOUBLE && info.rows == 3 &&
           info.labels.sequence_number == sweep_of_file(self, index) &&
           strcmp(info.labels.ensemble_label, self->labels.ensemble_label) == 0;
}

/* The files that an earlier run of this chain has finished are kept; no other may be in the way. */
static int survey_files(chain *self)
{
    bool resumes = self->count > 1 && !self->write.overwrite;
    int code = EXIT_SUCCESS;
    for (int index = 0; index < self->count && !code; index++) {
        char *path = path_of_file(self, index);
        if (resumes && self->kept == index && belongs_to_chain(self, path, index))
            self->kept++;
        else if (self->kept == index || agree_on_code(is_first_rank() && access(path, F_OK) == 0))
            code = check_output(self->run->lattice.comm, path, self->write.overwrite);
        free(path);
    }
    return code;
}

static int start_chain(chain *self)
{
    int code = create_gauge(&self->gauge, self->shape.dims, &self->run->lattice);
    if (!code && self->kept) {
        char *path = path_of_file(self, self->kept - 1);
        notice("%d of %d files exist already; going on from %s", self->kept, self->count, path);
        code = report(dwf_gauge_read(self->gauge, path));
        self->first_sweep = self->sweep = sweep_of_file(self, self->kept - 1);
        free(path);
    } else if (!code && self->start == START_HOT) {
        code = report(dwf_gauge_randomize(self->gauge, self->seed));
    }
    return code;
}

static dwf_status advance(chain *self, dwf_heatbath *heatbath, int last_sweep, progress *meter)
{
    dwf_status status = DWF_OK;
    while (status == DWF_OK && self->sweep < last_sweep) {
        double *plaquette = &self->plaquettes[self->sweep - self->first_sweep];
        status = dwf_heatbath_sweep(heatbath, self->sweep++);
        for (int i = 0; i < self->overrelaxations && status == DWF_OK; i++)
            status = dwf_heatbath_overrelax(heatbath);
        if (status == DWF_OK)
            status = dwf_gauge_plaquette(self->gauge, plaquette);
        meter->done++;
        if (status == DWF_OK)
            progress_show(meter, 0, self->sweep == last_sweep, "sweep %d, plaquette %.6f",
                          self->sweep, *plaquette);
    }
    progress_clear(meter);
    return status;
}

static int save(chain *self, int index)
{
    char *path = path_of_file(self, index), checksum[CHECKSUM_TEXT_SIZE];
    dwf_file_info written;
    self->labels.sequence_number = self->sweep;
    int code = report(dwf_gauge_write(self->gauge, path, &self->write, &written));
    if (!code)
        json_array_append_new(self->files, json_pack("{so si ss}", "file", record_text(path),
                                                     "sweep", self->sweep, "checksum",
                                                     checksum_text(&written.checksum, checksum)));
    if (!code && !self->json)
        print_written(path, &written);
    free(path);
    return code;
}

static int run_chain(chain *self)
{
    int sweeps = sweep_of_file(self, self->count - 1) - self->first_sweep;
    progress meter = progress_start(sweeps);
    self->plaquettes = allocate(sweeps, sizeof(double));
    dwf_heatbath *heatbath = NULL;
    int code = report(dwf_heatbath_create(&heatbath, self->gauge, self->beta, self->seed));
    for (int index = self->kept; index < self->count && !code; index++) {
        code = report(advance(self, heatbath, sweep_of_file(self, index), &meter));
        if (!code)
            code = save(self, index);
    }
    dwf_heatbath_destroy(heatbath);
    return code;
}

static void take_mean(const double *means, double *derived, const void *user)
{
    (void)user;
    *derived = *means;
}

/* Over the second half of this run's sweeps, in blocks, since neighbours are correlated. */
static json_t *summarise_plaquettes(const chain *self)
{
    int made = self->sweep - self->first_sweep, length = made / (2 * BLOCKS),
        used = BLOCKS * length;
    if (!length)
        return json_null();
    double blocks[BLOCKS] = {0}, mean, error;
    for (int i = 0; i < used; i++)
        blocks[i / length] += self->plaquettes[made - used + i] / length;
    jackknife(&(estimator){1, 1, take_mean, NULL}, blocks, BLOCKS, &mean, &error);
    if (!self->json)
        print("mean plaquette of sweeps %d to %d: %.6f +- %.6f\n", self->sweep - used + 1,
              self->sweep, mean, error);
    return json_pack("{so so s[ii]}", "value", record_number(mean), "error", record_number(error),
                     "sweeps", self->sweep - used + 1, self->sweep);
}

static void print_summary(const chain *self)
{
    json_t *record = new_record("dwf generate");
    json_object_set_new(record, "lattice", record_four(self->shape.dims));
    json_object_set_new(record, "parameters",
                        json_pack("{sf so ss si}", "beta", self->beta, "seed",
                                  record_seed(self->seed), "start", start_names[self->start],
                                  "overrelax", self->overrelaxations));
    json_object_set(record, "files", self->files);
    json_object_set_new(record, "mean_plaquette", summarise_plaquettes(self));
    json_object_set_new(record, "first_sweep", json_integer(self->first_sweep + 1));
    json_object_set_new(record, "plaquettes",
                        record_numbers(self->plaquettes, self->sweep - self->first_sweep));
    if (self->json)
        print_record(record);
    json_decref(record);
}

static int generate(chain *self)
{
    if (self->sweeps + (int64_t)(self->count - 1) * self->interval > MAX_SWEEPS)
        return fail(EXIT_USAGE, "a chain has at most %d sweeps", MAX_SWEEPS);
    write_labels(self);
    self->files = json_array();
    int code = choose_format(self->format, self->run->operands[0], &self->write.format);
    if (!code)
        code = survey_files(self);
    if (!code)
        code = start_chain(self);
    if (!code)
        code = run_chain(self);
    if (!code)
        print_summary(self);
    json_decref(self->files);
    free(self->plaquettes);
    dwf_gauge_destroy(self->gauge);
    return code;
}

int run_generate(int argc, char **argv)
{
    chain self = {.seed = 1, .sweeps = 200, .overrelaxations = 4, .count = 1, .interval = 50};
    const option_spec options[] = {
        {"lattice", OPTION_FOUR, self.shape.dims, "XxYxZxT", "even extents", .min = 2,
         .max = DWF_MAX_EXTENT, .required = true},
        {"beta", OPTION_REAL, &self.beta, "BETA", "of the Wilson gauge action", .required = true},
        {"sweeps", OPTION_INT, &self.sweeps, "N", "before the first file (default: 200)",
         .max = MAX_SWEEPS},
        {"overrelax", OPTION_INT, &self.overrelaxations, "N",
         "overrelaxation updates after a sweep's heatbath (default: 4)",
         .max = MAX_OVERRELAXATIONS},
        {"start", OPTION_CHOICE, &self.start, .choices = start_names,
         .help = "from random or from unit links (default: hot)"},
        {"seed", OPTION_SEED, &self.seed, "N", .help = "of the random numbers (default: 1)"},
        {"count", OPTION_INT, &self.count, "N", "files, named OUT.SWEEP if several (default: 1)",
         .min = 1, .max = MAX_FILES},
        {"interval", OPTION_INT, &self.interval, "N", "sweeps between files (default: 50)",
         .min = 1, .max = MAX_SWEEPS},
        format_option(&self.format),
        overwrite_option(&self.write.overwrite),
        json_option(&self.json),
        {0}};
    const command description = {
        .name = "dwf generate",
        .operands = "OUT",
        .min_operands = 1,
        .max_operands = 1,
        .about =
            "Makes quenched configurations by heatbath and overrelaxation. The links are the same\n"
            "on any threads and ranks. Run again, a chain of several files goes on from the last\n"
            "one that it finished.\n",
        .examples = "  dwf generate lat.nersc --lattice 8x8x8x16 --beta 6.0\n"
                    "  dwf generate lat --lattice 16x16x16x32 --beta 6.0 --sweeps 500 --count 20\n",
        .options = options};
    invocation run = program_start(&description, argc, argv);
    self.run = &run;
    return generate(&self);
}
