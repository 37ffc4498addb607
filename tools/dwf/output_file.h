/* What the commands that write files share. */
#ifndef TOOL_OUTPUT_FILE_H
#define TOOL_OUTPUT_FILE_H

#include "common/program.h"

option_spec overwrite_option(bool *overwrite);

/* The target is for choose_format, and starts as 0. */
option_spec format_option(int *choice);

/* Each returns an exit code, and has said why if that is not 0. */
int choose_format(int choice, const char *path, dwf_file_format *format);
int check_output(dwf_comm *comm, const char *path, bool overwrite);

/* One line on stdout. */
void print_written(const char *path, const dwf_file_info *written);

#endif
