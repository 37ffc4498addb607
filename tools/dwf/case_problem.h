/* What the keys of a case file describe. A key is read only when a line needs it. */
#ifndef TOOL_CASE_PROBLEM_H
#define TOOL_CASE_PROBLEM_H

#include "case_file.h"
#include "common/program.h"
#include "quark.h"
#include "solver_options.h"

/* Every line needs the lattice. */
enum {
    NEEDS_LINKS = 1 << 0,
    NEEDS_LS = 1 << 1,
    NEEDS_SOURCE = 1 << 2,
    NEEDS_PHASES = 1 << 3,
    NEEDS_M5 = 1 << 4,
    NEEDS_MASS = 1 << 5,
    NEEDS_B = 1 << 6,
    NEEDS_C = 1 << 7,
    NEEDS_SHIFT = 1 << 8,
    NEEDS_TWIST = 1 << 9
};

typedef struct failure {
    int code; /* an exit code; 0 if nothing failed */
    char cause[1024];
} failure;

typedef struct case_problem {
    const case_file *file;
    const invocation *run;
    const solver_options *solver;
    failure failure;

    /* For the present line. What it does not need is a harmless stand-in. */
    const dwf_gauge *gauge;
    dwf_action action;
    uint64_t source_seed;
    double shift, kappa, mu;

    /* Kept from line to line. */
    dwf_lattice *lattice;
    dwf_gauge *links, *unit_links;
    failure links_failure;
    quark_result correlators;
} case_problem;

/* Each returns false, and sets `failure`, if something is wrong. */
bool case_problem_prepare(case_problem *problem, unsigned needs);
bool case_problem_accept(case_problem *problem, dwf_status status);
PRINTF_LIKE(3) bool case_problem_refuse(case_problem *problem, int code, const char *format, ...);

void case_problem_free(case_problem *problem);

#endif
