/* The lines that a case file can hold, and how each is computed. */
#ifndef TOOL_CASE_LINES_H
#define TOOL_CASE_LINES_H

#include "case_problem.h"

typedef struct line_kind line_kind;

typedef struct line_values {
    const char *name;
    int count;
    double *values; /* for the caller to free */
    double tolerance;
    double (*distance)(const double *found, const double *expected, int count);
} line_values;

/* NULL if there is no such line. Letter case does not matter. */
const line_kind *find_line_kind(const char *name);

/* Collective. If it returns false, the problem's `failure` says why. */
bool compute_line(case_problem *problem, const line_kind *kind, line_values *result);

#endif
