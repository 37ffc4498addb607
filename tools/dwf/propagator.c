#include <stdlib.h>
#include <sys/stat.h>

#include "commands.h"
#include "output_file.h"
#include "quark_options.h"

static const char program[] = "dwf propagator";

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static int print_outcome(dwf_comm *comm, const char *path, const quark_options *options,
                         const quark_result *result, json_t *record)
{
    dwf_file_info written;
    char checksum[CHECKSUM_TEXT_SIZE];
    int code = report(dwf_propagator_file_info(comm, path, &written, NULL, 0));
    if (!code && options->json) {
        json_object_set_new(record, "output",
                            json_pack("{so ss ss}", "file", record_text(path), "precision",
                                      precision_names[written.precision], "checksum",
                                      checksum_text(&written.checksum, checksum)));
        record_extend(record, record_result(result));
        print_record(record);
    } else if (!code) {
        print_parameters(options);
        print_written(path, &written);
    }
    return code;
}

static int solve_and_write(const invocation *run, const quark_options *options,
                           const gauge_file *file, dwf_propagator_options write)
{
    const char *path = run->operands[1];
    progress meter = progress_start(1);
    quark_job job = quark_job_for(options, file, &meter);
    job.keep_columns = true;
    quark_result result;
    int code = report(solve_quark(&job, file->gauge, &result));
    if (code)
        return code;

    json_t *record = record_setup(program, options, file);
    char *text = json_dumps(record, JSON_COMPACT | JSON_ENSURE_ASCII);
    write.text = text;
    code = report(dwf_propagator_write(result.columns, path, &write));
    if (!code)
        code = print_outcome(run->lattice.comm, path, options, &result, record);
    free(text);
    json_decref(record);
    quark_result_free(&result);
    return code;
}

int run_propagator(int argc, char **argv)
{
    dwf_propagator_options write = {0};
    int precision = DWF_DOUBLE;
    const option_spec own[] = {{"precision", OPTION_CHOICE, &precision, .choices = precision_names,
                                .help = "of OUT (default: double)"},
                               overwrite_option(&write.overwrite),
                               {0}};
    quark_options options;
    option_spec table[MAX_OPTIONS];
    quark_options_init(&options, own, table);
    const command propagator = {
        .name = program,
        .operands = "FILE OUT",
        .min_operands = 2,
        .max_operands = 2,
        .about = "Solves for the 12 columns of a 4D quark propagator on the gauge file FILE, and "
                 "writes\n"
                 "them, with their parameters, to OUT as a SciDAC file that QDP++ reads.\n",
        .examples = "  dwf propagator lat.nersc point.prop --ls 12 --mass 0.04 --point 0,0,0,8\n"
                    "  dwf propagator lat.nersc smeared.prop --ls 12 --mass 0.04 --smear 3\n"
                    "  dwf propagator lat.nersc wall.prop --ls 16 --mass 0.01 --wall 0 --seed 7\n",
        .options = table,
        .takes = TAKES_KERNEL_OPTIONS};
    invocation run = program_start(&propagator, argc, argv);
    const char *in = run.operands[0], *out = run.operands[1];
    run.lattice.ls = options.ls;
    write.precision = precision;

    gauge_file file = {0};
    int code = quark_options_finish(&options);
    if (!code && agree_on_code(is_same_file(in, out)))
        code = fail(EXIT_USAGE, "%s is the gauge file itself", out);
    if (!code)
        code = check_output(run.lattice.comm, out, write.overwrite);
    if (!code)
        code = load_gauge_file(&file, in, &options.input, &run.lattice);
    if (!code)
        code = quark_options_fit(&options, file.report.file.dims);
    if (!code)
        code = solve_and_write(&run, &options, &file, write);
    dwf_gauge_destroy(file.gauge);
    return code;
}
