/* Strict parsing: each function takes the whole text, or returns false. */
#ifndef COMMON_PARSE_H
#define COMMON_PARSE_H

#include <stdbool.h>
#include <stdint.h>

bool parse_int(const char *text, int min, int max, int *value);
bool parse_uint64(const char *text, uint64_t *value);

/* Finite numbers only. */
bool parse_real(const char *text, double *value);

/* Four integers, each from min to max, as in 16x16x16x32, 16,16,16,32 or 16.16.16.32. */
bool parse_four(const char *text, int min, int max, int values[4]);

/* The index of `text` in `names`, which end with NULL. Letter case does not matter. */
bool parse_choice(const char *text, const char *const *names, int *index);

#endif
