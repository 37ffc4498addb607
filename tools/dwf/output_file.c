#include "output_file.h"

#include <stdlib.h>
#include <string.h>

#include "common/parse.h"
#include "gauge_file.h"

enum { FORMAT_BY_NAME, FORMAT_NERSC, FORMAT_ILDG };
static const char *const format_names[] = {"auto", "nersc", "ildg", NULL};

option_spec overwrite_option(bool *overwrite)
{
    return (option_spec){"overwrite", OPTION_FLAG, overwrite, .help = "replace OUT if it exists"};
}

option_spec format_option(int *choice)
{
    return (option_spec){"format", OPTION_CHOICE, choice, .choices = format_names,
                         .help = "of OUT (default: ildg for .ildg and .lime, else nersc)"};
}

int choose_format(int choice, const char *path, dwf_file_format *format)
{
    static const char *const ildg[] = {".ildg", ".lime", NULL};
    static const char *const read_only[] = {".scidac", ".milc", ".oqcd", ".openqcd", NULL};
    const char *ending = strrchr(path, '.');
    int index;
    if (choice == FORMAT_BY_NAME && ending) {
        if (parse_choice(ending, read_only, &index))
            return fail(
                EXIT_USAGE,
                "%s: only NERSC and ILDG files can be written; use another name, or --format",
                path);
        if (parse_choice(ending, ildg, &index))
            choice = FORMAT_ILDG;
    }
    *format = choice == FORMAT_ILDG ? DWF_FORMAT_ILDG : DWF_FORMAT_NERSC;
    return EXIT_SUCCESS;
}

int check_output(dwf_comm *comm, const char *path, bool overwrite)
{
    int code = report(dwf_file_check_output(comm, path, true));
    if (!code && !overwrite && dwf_file_check_output(comm, path, false) != DWF_OK)
        return fail(EXIT_BAD_FILE, "%s exists already (--overwrite replaces it)", path);
    return code;
}

void print_written(const char *path, const dwf_file_info *written)
{
    char checksum[CHECKSUM_TEXT_SIZE];
    const int *dims = written->dims;
    print("wrote %s: %s, %dx%dx%dx%d, %s precision, checksum %s\n", path,
          dwf_file_format_name(written->format), dims[0], dims[1], dims[2], dims[3],
          precision_names[written->precision], checksum_text(&written->checksum, checksum));
}
