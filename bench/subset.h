/* Work on some ranks of a launch while the others sleep, and errors that end them all. */
#ifndef BENCH_SUBSET_H
#define BENCH_SUBSET_H

#include <stdlib.h>

#include "common/program.h"

/* Collective over the launch. Ranks that give the same group get one communicator, which is NULL
 * for a negative group. Each rank then calls subset_leave, where the idle ones sleep. */
dwf_comm *subset_enter(int group);
void subset_leave(dwf_comm *comm);

/* Ends the program. Collective over the subset if there is one, and otherwise over the launch. */
noreturn void give_up(int code);

/* Gives up with the library's message, unless the status is DWF_OK. */
void require(dwf_status status);

#endif
