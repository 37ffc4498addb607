/* The command line. */
#ifndef BENCH_SETTINGS_H
#define BENCH_SETTINGS_H

#include "config.h"

typedef enum sweep_kind {
    SWEEP_OPTIMISATIONS,
    SWEEP_DISTRIBUTIONS,
    SWEEP_STRONG,
    SWEEP_WEAK,
    SWEEP_RANKS,
    SWEEP_CUSTOM,   /* --vary alone */
    SWEEP_STANDARD, /* no option says what to time */
    SWEEP_NONE
} sweep_kind;

/* Of the kinds that --sweep takes, and of dwf_switch. They end with NULL. */
extern const char *const sweep_names[], *const switch_names[];

enum { MAX_AXES = 6 };

typedef struct sweep_axes {
    const char *texts[MAX_AXES]; /* "order=tiled,zcurve" */
    int count;
} sweep_axes;

typedef struct model_settings {
    bool predict, check, has_inputs;
    int nodes;
    double latency_us, network_gbits;
    double node_gflops, memory_gbs; /* 0: to be measured */
} model_settings;

typedef struct bench_settings {
    bench_config config;
    bool lattice_given, json, peaks;
    sweep_kind sweep;
    sweep_axes axes;
    int rounds;
    model_settings model;
} bench_settings;

/* Starts the ranks. Does not return after --help or a mistake. */
bench_settings read_settings(int argc, char **argv);

/* Changes `config` as --name=value would, and gives up on a mistake. */
void apply_option(bench_config *config, const char *name, const char *value);

#endif
