/* The links that are timed on. */
#ifndef BENCH_LINKS_H
#define BENCH_LINKS_H

#include "run.h"

/* Sets run->gauge to the config's file, repeated to fill the lattice, or to built-in links. */
void load_links(bench_run *run);

#endif
