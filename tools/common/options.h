/* Command-line options from a table, which also gives --help. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_INT,      /* int, from min to max */
    OPTION_SEED,     /* uint64_t */
    OPTION_REAL,     /* double, finite */
    OPTION_POSITIVE, /* double, above 0 */
    OPTION_FOUR,     /* int[4], each from min to max: 16x16x16x32 */
    OPTION_CHOICE,   /* int, an index into `choices` */
    OPTION_TEXT,     /* const char *, not empty */
    OPTION_CUSTOM    /* whatever `parse` writes */
} option_type;

/* A table ends with an entry that has no name. A target keeps its value if the option is absent. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables give members by position */
typedef struct option_spec {
    const char *name; /* without the dashes */
    option_type type;
    void *target;
    const char *value_name; /* such as "FILE"; a flag and a choice need none */
    const char *help;       /* one line, with the default */
    int min, max;
    const char *const *choices; /* they end with NULL */
    bool (*parse)(const char *text, void *target);
    const char *expected; /* what `parse` takes, for the message when it refuses */
    bool *given;          /* optional: set when the option is present */
    bool required;
} option_spec;

enum { MAX_OPTIONS = 64, OPTION_ERROR_SIZE = 512 };

/* Moves the operands to the end of argv, and returns the index of the first. On a mistake it
 * returns -1, and `error` says why; the options after the mistake are still read. */
int options_parse(const option_spec *table, int argc, char **argv, char error[OPTION_ERROR_SIZE]);

void options_print_help(const option_spec *table);

/* Copies the entries of `table`, which may be NULL, to `end`, and returns the new end. */
option_spec *options_append(option_spec *end, const option_spec *table);

#endif
