#include "subset.h"

#include <unistd.h>

#include "dwf/config.h"

#if DWF_HAVE_MPI
#include "dwf/mpi.h"
#endif

static bool in_subset;

#if DWF_HAVE_MPI

/* Under QMP too, since QMP runs on MPI. */
static bool split(int group, dwf_comm **comm)
{
    int is_running = 0;
    MPI_Initialized(&is_running);
    if (!is_running)
        return false;
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, group < 0 ? MPI_UNDEFINED : group, 0, &part);
    in_subset = true;
    if (part != MPI_COMM_NULL) {
        const dwf_status status = dwf_comm_create_mpi(comm, part);
        MPI_Comm_free(&part);
        require(status);
    }
    return true;
}

/* Returns the largest code. A blocking call would spin, on a core that others may be using. */
static int rejoin(int code)
{
    enum { NAP_MICROSECONDS = 5000 };
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &code, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        usleep(NAP_MICROSECONDS);
    in_subset = false;
    return code;
}

#else

static bool split(int group, dwf_comm **comm)
{
    (void)group;
    (void)comm;
    return false;
}

static int rejoin(int code)
{
    return code;
}

#endif

dwf_comm *subset_enter(int group)
{
    dwf_comm *comm = NULL;
    if (!split(group, &comm))
        give_up(fail(EXIT_USAGE, "running on some of the ranks needs MPI: use --comm mpi"));
    return comm;
}

void subset_leave(dwf_comm *comm)
{
    dwf_comm_destroy(comm);
    const int code = rejoin(EXIT_SUCCESS);
    if (code != EXIT_SUCCESS)
        program_exit(fail(code, "the measurement failed on another rank"));
}

noreturn void give_up(int code)
{
    program_exit(in_subset ? rejoin(code) : code);
}

void require(dwf_status status)
{
    if (status != DWF_OK)
        give_up(report(status));
}
