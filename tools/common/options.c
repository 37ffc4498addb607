#include "common/options.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "common/parse.h"

enum { FIRST_CODE = 256, TEXT_SIZE = 200, HELP_COLUMN = 26 };

static bool store(const option_spec *spec, const char *text)
{
    switch (spec->type) {
    case OPTION_FLAG: *(bool *)spec->target = true; return true;
    case OPTION_INT: return parse_int(text, spec->min, spec->max, spec->target);
    case OPTION_SEED: return parse_uint64(text, spec->target);
    case OPTION_REAL: return parse_real(text, spec->target);
    case OPTION_POSITIVE: return parse_real(text, spec->target) && *(double *)spec->target > 0;
    case OPTION_FOUR: return parse_four(text, spec->min, spec->max, spec->target);
    case OPTION_CHOICE: return parse_choice(text, spec->choices, spec->target);
    case OPTION_TEXT: *(const char **)spec->target = text; return *text != '\0';
    case OPTION_CUSTOM: return spec->parse(text, spec->target);
    }
    return false;
}

static const char *join_choices(const option_spec *spec, char text[TEXT_SIZE])
{
    text[0] = '\0';
    for (int i = 0; spec->choices[i]; i++) {
        size_t used = strlen(text);
        snprintf(text + used, TEXT_SIZE - used, "%s%s", i ? "|" : "", spec->choices[i]);
    }
    return text;
}

static const char *expectation(const option_spec *spec, char text[TEXT_SIZE])
{
    switch (spec->type) {
    case OPTION_INT:
        snprintf(text, TEXT_SIZE, "an integer from %d to %d", spec->min, spec->max);
        return text;
    case OPTION_FOUR:
        snprintf(text, TEXT_SIZE, "four integers from %d to %d, as %s", spec->min, spec->max,
                 spec->value_name);
        return text;
    case OPTION_SEED: return "an integer from 0 to 2^64 - 1";
    case OPTION_REAL: return "a number";
    case OPTION_POSITIVE: return "a number above 0";
    case OPTION_CHOICE: return join_choices(spec, text);
    case OPTION_CUSTOM: return spec->expected;
    default: return "a value";
    }
}

/* After getopt_long has refused the word before optind. */
static void explain_refusal(const option_spec *table, char **argv, char *error)
{
    char text[TEXT_SIZE];
    if (optopt >= FIRST_CODE) {
        const option_spec *spec = &table[optopt - FIRST_CODE];
        snprintf(error, OPTION_ERROR_SIZE, "--%s takes %s", spec->name,
                 spec->type == OPTION_FLAG ? "no value" : expectation(spec, text));
    } else if (optopt) {
        snprintf(error, OPTION_ERROR_SIZE, "unknown option '-%c'", optopt);
    } else {
        snprintf(error, OPTION_ERROR_SIZE, "unknown or ambiguous option '%s'", argv[optind - 1]);
    }
}

static void take(const option_spec *spec, char *error)
{
    char text[TEXT_SIZE];
    if (spec->given)
        *spec->given = true;
    if (!store(spec, optarg) && !error[0])
        snprintf(error, OPTION_ERROR_SIZE, "--%s takes %s, not '%s'", spec->name,
                 expectation(spec, text), optarg);
}

int options_parse(const option_spec *table, int argc, char **argv, char error[OPTION_ERROR_SIZE])
{
    struct option known[MAX_OPTIONS + 1] = {{0}};
    bool seen[MAX_OPTIONS] = {false};
    int count = 0, help = 0;
    for (; count < MAX_OPTIONS && table[count].name; count++) {
        int argument = table[count].type == OPTION_FLAG ? no_argument : required_argument;
        known[count] = (struct option){table[count].name, argument, NULL, FIRST_CODE + count};
        if (strcmp(table[count].name, "help") == 0)
            help = FIRST_CODE + count;
    }

    error[0] = '\0';
    opterr = 0;
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, help ? "h" : "", known, NULL)) != -1;) {
        int index = (code == 'h' ? help : code) - FIRST_CODE;
        if (index >= 0) {
            seen[index] = true;
            take(&table[index], error);
        } else if (!error[0]) {
            explain_refusal(table, argv, error);
        }
    }
    for (int i = 0; i < count && !error[0]; i++)
        if (table[i].required && !seen[i])
            snprintf(error, OPTION_ERROR_SIZE, "--%s is needed: %s", table[i].name, table[i].help);
    return error[0] ? -1 : optind;
}

void options_print_help(const option_spec *table)
{
    for (const option_spec *spec = table; spec->name; spec++) {
        char text[TEXT_SIZE];
        const char *value = spec->choices ? join_choices(spec, text) : spec->value_name;
        int width = printf("  --%s%s%s", spec->name, value ? " " : "", value ? value : "");
        if (width >= HELP_COLUMN - 1) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s%s\n", HELP_COLUMN - width, "", spec->help,
               spec->required ? " (required)" : "");
    }
}

option_spec *options_append(option_spec *end, const option_spec *table)
{
    while (table && table->name)
        *end++ = *table++;
    return end;
}
