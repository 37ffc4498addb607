/* The text of a case file, split into its keys and its lines of values. */
#ifndef TOOL_CASE_FILE_H
#define TOOL_CASE_FILE_H

#include "dwf/comm.h"

typedef struct case_entry {
    const char *name, *values; /* without the spaces, quotes and comment around them */
    int line_number;
    bool is_key; /* name = values */
} case_entry;

typedef struct case_file {
    const char *path; /* for a built-in case, its name */
    char *text;
    case_entry *entries;
    int count;
} case_file;

/* Each returns an exit code, and has said why if that is not 0. Free the file either way. */
int case_file_read(case_file *file, dwf_comm *comm, const char *path);
int case_file_parse(case_file *file, const char *name, const char *text);
void case_file_free(case_file *file);

/* The first such key after `previous`, which may be NULL. Letter case does not matter. */
const case_entry *case_file_key(const case_file *file, const char *name,
                                const case_entry *previous);

/* Whether the entry holds just `count` finite numbers. */
bool case_entry_numbers(const case_entry *entry, int count, double *numbers);

#endif
