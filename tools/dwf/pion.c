#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "common/parse.h"
#include "journal.h"
#include "pion_summary.h"

static const char unfinished_path[] = "dwf-pion-unfinished.jsonl";

typedef struct measurement {
    invocation run;
    quark_options options;
    const char *results_path;
    int window[2];
    bool window_given;

    int dims[4];
    journal journal;
    progress meter;
    json_t *results; /* one for each file so far */
    json_t *paths;   /* of those files, by identity */
} measurement;

static bool parse_window(const char *text, void *target)
{
    int *window = target;
    size_t length = strcspn(text, ",:");
    char *first = format_text("%.*s", (int)length, text);
    bool ok = text[length] && parse_int(first, 0, DWF_MAX_EXTENT, &window[0]) &&
              parse_int(text + length + 1, window[0], DWF_MAX_EXTENT, &window[1]);
    free(first);
    return ok;
}

/* A misspelt name at the end of the list must not wait for the solves before it. */
static int survey_files(measurement *self)
{
    char **paths = self->run.operands;
    for (int k = 0; k < self->run.operand_count; k++) {
        dwf_file_info info;
        int code =
            inspect_gauge_file(self->run.lattice.comm, paths[k], &self->options.input, &info);
        if (code)
            return code;
        if (k > 0 && memcmp(info.dims, self->dims, sizeof self->dims) != 0)
            return fail(EXIT_BAD_FILE, "%s has the lattice %dx%dx%dx%d, and %s another", paths[k],
                        info.dims[0], info.dims[1], info.dims[2], info.dims[3], paths[0]);
        memcpy(self->dims, info.dims, sizeof self->dims);
    }
    return quark_options_fit(&self->options, self->dims);
}

static int settle_window(measurement *self)
{
    int times = self->dims[3];
    if (!self->window_given) {
        self->window[0] = (times + 3) / 4;
        self->window[1] = times - self->window[0];
    }
    if (self->window[1] >= times)
        return fail(EXIT_USAGE, "--window ends at t = %d, and the lattice at %d", self->window[1],
                    times - 1);
    if (self->options.ls % 2)
        notice("Ls is odd, so there is no midpoint, j5q or residual mass");
    return EXIT_SUCCESS;
}

/* Only a file that the user named is worth failing for. */
static int open_journal(measurement *self)
{
    dwf_comm *comm = self->run.lattice.comm;
    if (self->results_path || self->run.operand_count == 1)
        return journal_open(&self->journal, comm, self->results_path);
    if (journal_open(&self->journal, comm, unfinished_path) != EXIT_SUCCESS) {
        notice("warning: this run cannot be resumed; --results names a file that would allow it");
        self->journal.path = NULL;
    }
    return EXIT_SUCCESS;
}

static void note_repetition(measurement *self, const json_t *record, const char *path)
{
    char *identity = result_identity(record);
    const char *earlier = json_string_value(json_object_get(self->paths, identity));
    if (earlier)
        notice("warning: %s has the links of %s, which makes the errors too small", path, earlier);
    else
        json_object_set_new(self->paths, identity, record_text(path));
    free(identity);
}

static int solve_file(measurement *self, const gauge_file *file, json_t *record)
{
    quark_job job = quark_job_for(&self->options, file, &self->meter);
    quark_result result;
    dwf_status status = solve_quark(&job, file->gauge, &result);
    if (status != DWF_OK)
        return fail(exit_code_of(status), "%s: %s", file->path, dwf_error_message());
    record_extend(record, record_result(&result));
    quark_result_free(&result);
    self->meter.done++;
    if (journal_add(&self->journal, record) != EXIT_SUCCESS) {
        notice("warning: from here on, results are not kept for another run");
        self->journal.path = NULL;
    }
    return EXIT_SUCCESS;
}

static int measure_file(measurement *self, const char *path)
{
    gauge_file file;
    int code = load_gauge_file(&file, path, &self->options.input, &self->run.lattice);
    if (code)
        return code;
    json_t *record = record_setup(JOURNAL_PROGRAM, &self->options, &file);
    note_repetition(self, record, path);
    json_t *known = journal_find(&self->journal, record);
    if (known) {
        notice("%s is solved already", path);
        json_object_update_missing(record, known);
    } else {
        code = solve_file(self, &file, record);
    }
    if (!code)
        json_array_append(self->results, record);
    json_decref(record);
    dwf_gauge_destroy(file.gauge);
    return code;
}

/* One bad file or solve does not waste the rest of a batch job, if their results can be kept. */
static int measure_files(measurement *self)
{
    int count = self->run.operand_count, first_code = EXIT_SUCCESS;
    self->meter = progress_start(count);
    for (int k = 0; k < count; k++) {
        self->meter.total = self->meter.done + count - k;
        int code = measure_file(self, self->run.operands[k]);
        if (!first_code)
            first_code = code;
        if (code && (!self->journal.path || (code != EXIT_BAD_FILE && code != EXIT_FAILED_SOLVE)))
            break;
    }
    int finished = (int)json_array_size(self->results);
    if (first_code && finished && self->journal.path)
        notice("no mean is taken, since only %d of %d files are finished. %s keeps them for a run "
               "with the other files mended or left out",
               finished, count, self->journal.path);
    return first_code;
}

static int measure(measurement *self)
{
    double started = seconds_now();
    self->results = json_array();
    self->paths = json_object();
    int code = open_journal(self);
    if (!code)
        code = measure_files(self);
    if (!code)
        print_pion_summary(&self->options, self->dims, self->window, self->results,
                           seconds_now() - started);
    if (!code)
        code = flush_output();
    bool is_spent = !code || json_object_size(self->journal.results) == 0;
    if (self->journal.path == unfinished_path && is_spent)
        journal_discard(&self->journal, self->run.lattice.comm, self->paths);
    if (!code && self->results_path && !self->journal.path)
        code = EXIT_BAD_FILE;
    journal_close(&self->journal);
    json_decref(self->paths);
    json_decref(self->results);
    return code;
}

int run_pion(int argc, char **argv)
{
    measurement self = {0};
    const option_spec own[] = {
        {"window", OPTION_CUSTOM, self.window, "FIRST,LAST",
         "the times that give the residual mass (default: T/4,3T/4)", .parse = parse_window,
         .expected = "two times in order, such as 8,24", .given = &self.window_given},
        {"results", OPTION_TEXT, &self.results_path, "FILE",
         .help = "add each file's result to FILE, and reuse those that it has"},
        {0}};
    option_spec table[MAX_OPTIONS];
    quark_options_init(&self.options, own, table);
    const command pion = {
        .name = JOURNAL_PROGRAM,
        .operands = "FILE...",
        .min_operands = 1,
        .max_operands = INT_MAX,
        .about =
            "Measures the pion and j5q correlators on each gauge file. Prints their means, the\n"
            "effective mass and the residual mass, with jackknife errors over several files.\n"
            "If a run over several files is interrupted, the same command resumes it: until it\n"
            "ends, its results are kept in ./dwf-pion-unfinished.jsonl, or else by --results.\n",
        .examples = "  dwf pion lat.nersc --ls 12 --mass 0.04 --m5 1.8 --b 1.5 --c 0.5\n"
                    "  dwf pion lat.* --ls 12 --mass 0.04 --wall 0 --results kept.jsonl --json\n"
                    "  mpirun -n 8 dwf pion ckpoint_lat.500 --ls 16 --mass 0.01 --b 1 --c 0\n",
        .options = table,
        .takes = TAKES_KERNEL_OPTIONS};
    self.run = program_start(&pion, argc, argv);
    self.run.lattice.ls = self.options.ls;

    int code = quark_options_finish(&self.options);
    if (!code)
        code = survey_files(&self);
    if (!code)
        code = settle_window(&self);
    return code ? code : measure(&self);
}
