/* The options of dwf propagator and dwf pion, and the record of what they solve. A function that
 * returns an int returns an exit code, and has said why if that is not 0. */
#ifndef TOOL_QUARK_OPTIONS_H
#define TOOL_QUARK_OPTIONS_H

#include "gauge_file.h"
#include "quark.h"
#include "solver_options.h"

typedef struct complex_list {
    int count;
    dwf_complex values[DWF_MAX_LS];
} complex_list;

typedef struct quark_options {
    int ls, wall_time, max_iterations;
    double mass, m5, tolerance;
    complex_list b, c, phases;
    quark_source source;
    solver_options solver;
    bool point_given, seed_given, json;
    gauge_input input;
    dwf_action action; /* from quark_options_finish */
} quark_options;

/* Sets the defaults, and fills a table of MAX_OPTIONS entries with these options and `more`. */
void quark_options_init(quark_options *options, const option_spec *more, option_spec *table);

/* After parsing. */
int quark_options_finish(quark_options *options);

/* Whether the source lies on this lattice. */
int quark_options_fit(const quark_options *options, const int dims[4]);

quark_job quark_job_for(const quark_options *options, const gauge_file *file, progress *meter);

/* Each returns a new reference. */
json_t *record_parameters(const quark_options *options);
json_t *record_setup(const char *program, const quark_options *options, const gauge_file *file);
json_t *record_result(const quark_result *result);
json_t *record_history(const history *kept);
json_t *record_solver(const solver_options *solver); /* what is not the default */

/* As comment lines on stdout. */
void print_parameters(const quark_options *options);

#endif
