/* Starting and stopping MPI or QMP. Programs reach this through program.h. */
#ifndef COMMON_RANKS_H
#define COMMON_RANKS_H

#include <stdnoreturn.h>

#include "dwf/comm.h"

typedef enum transport { TRANSPORT_AUTO, TRANSPORT_MPI, TRANSPORT_QMP } transport;

bool transport_available(transport kind);

/* The number of processes that a launcher such as mpirun or srun has started: 0 if there is no
 * launcher, and 1 if it does not tell. */
int launched_processes(void);

/* Returns NULL, or why it failed. With TRANSPORT_AUTO in a build that has neither transport, it
 * starts nothing, and *comm is NULL. */
const char *ranks_start(transport kind, dwf_comm **comm);
void ranks_stop(dwf_comm *comm);

/* Ends every rank, from any one of them. */
noreturn void ranks_abort(int code);

#endif
