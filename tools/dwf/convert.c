#include <stdlib.h>

#include "commands.h"
#include "gauge_file.h"
#include "output_file.h"

typedef struct conversion {
    gauge_input input;
    dwf_write_options write;
    int format, precision;
    bool precision_given;
} conversion;

/* Rows that were rebuilt have more digits than the file. */
static dwf_precision lossless_precision(const dwf_file_info *in, bool two_rows)
{
    return in->rows < (two_rows ? 2 : 3) ? DWF_DOUBLE : in->precision;
}

static int write_converted(const gauge_file *file, const char *path, const conversion *job)
{
    const dwf_file_info *in = &file->report.file;
    dwf_write_options write = job->write;
    write.labels = &in->labels;
    write.precision = job->precision_given ? (dwf_precision)job->precision
                                           : lossless_precision(in, write.two_rows);
    dwf_file_info written;
    int code = report(dwf_gauge_write(file->gauge, path, &write, &written));
    if (!code)
        print_written(path, &written);
    return code;
}

int run_convert(int argc, char **argv)
{
    conversion job = {.input.read.as_stored = true};
    const option_spec options[] = {format_option(&job.format),
                                   {"precision", OPTION_CHOICE, &job.precision,
                                    .choices = precision_names, .given = &job.precision_given,
                                    .help = "of OUT (default: the least that loses nothing)"},
                                   {"two-rows", OPTION_FLAG, &job.write.two_rows,
                                    .help = "store two rows of each link (NERSC only)"},
                                   overwrite_option(&job.write.overwrite),
                                   lattice_option(&job.input),
                                   ignore_checks_option(&job.input),
                                   {0}};
    const command convert = {
        .name = "dwf convert",
        .operands = "IN OUT",
        .min_operands = 2,
        .max_operands = 2,
        .about =
            "Verifies the gauge file IN, and writes its links, as they are stored, to a NERSC or\n"
            "ILDG file. OUT appears only when it is whole.\n",
        .examples = "  dwf convert lat.milc lat.nersc\n"
                    "  dwf convert ckpoint_lat.500 lat.500 --format ildg --precision single\n",
        .options = options};
    invocation run = program_start(&convert, argc, argv);
    const char *in = run.operands[0], *out = run.operands[1];

    gauge_file file = {0};
    int code = choose_format(job.format, out, &job.write.format);
    if (!code && job.write.two_rows && job.write.format != DWF_FORMAT_NERSC)
        code = fail(EXIT_USAGE, "--two-rows is for NERSC files only");
    if (!code)
        code = check_output(run.lattice.comm, out, job.write.overwrite);
    if (!code)
        code = load_gauge_file(&file, in, &job.input, &run.lattice);
    if (!code)
        code = write_converted(&file, out, &job);
    dwf_gauge_destroy(file.gauge);
    return code;
}
