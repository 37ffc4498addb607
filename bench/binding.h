/* Which cores the threads of the ranks run on. All calls are collective. */
#ifndef BENCH_BINDING_H
#define BENCH_BINDING_H

#include <sched.h>

#include "dwf/comm.h"

/* "cores" if each thread has one of its own, "shared" if some must share one, and otherwise
 * "unbound". Warns, once, of each of the last two. */
const char *check_binding(dwf_comm *comm, int threads);

typedef struct host_view {
    int ranks, index; /* the ranks on this rank's host, and its place among them */
    int core_count;
    int cores[CPU_SETSIZE]; /* one CPU of each core that any of them may use, socket by socket */
} host_view;

host_view view_host(dwf_comm *comm, int threads);

/* Binds this rank's threads to the cores from host->index on, if there are enough. Local. */
void bind_threads(const host_view *host, int threads);

#endif
