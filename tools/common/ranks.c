#include "common/ranks.h"

#include <limits.h>
#include <stdlib.h>

#include "common/parse.h"
#include "dwf/config.h"

#if DWF_HAVE_MPI
#include "dwf/mpi.h"
#endif
#if DWF_HAVE_QMP
#include <qmp.h>

#include "dwf/qmp.h"
#endif

static transport running = TRANSPORT_AUTO;

bool transport_available(transport kind)
{
    const bool built_in[] = {true, DWF_HAVE_MPI, DWF_HAVE_QMP};
    return built_in[kind];
}

static int count_in(const char *variable)
{
    const char *text = getenv(variable);
    int count;
    return text && parse_int(text, 1, INT_MAX, &count) ? count : 0;
}

int launched_processes(void)
{
    int count = count_in("OMPI_COMM_WORLD_SIZE");
    if (!count)
        count = count_in("PMI_SIZE");
    if (count)
        return count;
    if (getenv("PMIX_RANK") || getenv("PMI_RANK") || getenv("PALS_RANKID"))
        return 1;
    /* A Slurm step of one task is often an interactive shell, where MPI may not start. */
    count = count_in("SLURM_STEP_NUM_TASKS");
    return count > 1 ? count : 0;
}

const char *ranks_start(transport kind, dwf_comm **comm)
{
    bool funneled = true;
    dwf_status status = DWF_OK;
    *comm = NULL;
    if (kind == TRANSPORT_AUTO)
        kind = transport_available(TRANSPORT_QMP) ? TRANSPORT_QMP : TRANSPORT_MPI;
#if DWF_HAVE_MPI
    if (kind == TRANSPORT_MPI) {
        int provided;
        if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS)
            return "MPI did not start";
        funneled = provided >= MPI_THREAD_FUNNELED;
        status = dwf_comm_create_mpi(comm, MPI_COMM_WORLD);
    }
#endif
#if DWF_HAVE_QMP
    if (kind == TRANSPORT_QMP) {
        char name[] = "dwf", *words[] = {name, NULL}, **argv = words;
        int argc = 1;
        QMP_thread_level_t provided;
        if (QMP_init_msg_passing(&argc, &argv, QMP_THREAD_FUNNELED, &provided) != QMP_SUCCESS)
            return "QMP did not start";
        funneled = provided >= QMP_THREAD_FUNNELED || QMP_get_number_of_nodes() == 1;
        status = dwf_comm_create_qmp(comm);
    }
#endif
    if (transport_available(kind))
        running = kind;
    if (status != DWF_OK)
        return dwf_error_message();
    return funneled ? NULL : "this MPI does not allow threads (MPI_THREAD_FUNNELED)";
}

void ranks_stop(dwf_comm *comm)
{
    dwf_comm_destroy(comm);
#if DWF_HAVE_MPI
    if (running == TRANSPORT_MPI)
        MPI_Finalize();
#endif
#if DWF_HAVE_QMP
    if (running == TRANSPORT_QMP)
        QMP_finalize_msg_passing();
#endif
    running = TRANSPORT_AUTO;
}

noreturn void ranks_abort(int code)
{
#if DWF_HAVE_MPI
    if (running == TRANSPORT_MPI)
        MPI_Abort(MPI_COMM_WORLD, code);
#endif
#if DWF_HAVE_QMP
    if (running == TRANSPORT_QMP)
        QMP_abort(code);
#endif
    exit(code);
}
