/* Results as JSON. Each function that returns a value returns a new reference. */
#ifndef TOOL_RECORD_H
#define TOOL_RECORD_H

#include <jansson.h>

#include "common/program.h"

/* An object that starts with "program" and "version". */
json_t *new_record(const char *program);

/* null if the number is not finite, or if there are no numbers. */
json_t *record_number(double value);
json_t *record_numbers(const double *values, int count);

json_t *record_four(const int values[4]);

/* As text, since few readers of JSON keep 64 bits. */
json_t *record_seed(uint64_t seed);

/* Any bytes will do. */
json_t *record_text(const char *text);

/* Adds the members of `more`, and drops the reference to it. */
void record_extend(json_t *record, json_t *more);

void print_record(const json_t *record);

/* The --json option. */
option_spec json_option(bool *target);

#endif
