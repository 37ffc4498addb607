/* The variants that a command line asks for. */
#ifndef BENCH_PLAN_H
#define BENCH_PLAN_H

#include <jansson.h>

#include "binding.h"
#include "settings.h"

typedef struct bench_variant {
    bench_config config;
    int processes;    /* it runs on that many of the first ranks; 0 for all */
    bool takes_cores; /* it runs on one rank in `threads`, with the others' cores */
} bench_variant;

typedef struct bench_plan {
    bench_variant *variants;
    int count;
    json_t *axes;   /* the names of what varies, slowest first */
    json_t *values; /* keeps the texts that the variants point into */
    host_view host; /* as the ranks were launched; for variants that take cores */
} bench_plan;

/* Collective. */
bench_plan make_plan(const bench_settings *settings);
void free_plan(bench_plan *plan);

/* 1, 2, 4 and so on, and then `largest`; 0 after that. */
int next_count(int count, int largest);

#endif
