#include <limits.h>
#include <mpi.h>
#include <qmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { TAG = 11, MAX_DIMENSIONS = 8 };

struct standin_comm {
    MPI_Comm mpi;
    int rank, size;
};

struct standin_memory {
    void *buffer;
    int bytes;
    int handles; /* that use it */
};

struct standin_handle {
    MPI_Request request;
    QMP_msgmem_t memory;
    bool active;
};

static struct {
    bool running;
    struct standin_comm comm;
    int dimensions, grid[MAX_DIMENSIONS], coords[MAX_DIMENSIONS];
} machine;

static void require(bool condition, const char *misuse)
{
    if (condition)
        return;
    fprintf(stderr, "QMP stand-in: %s\n", misuse);
    abort();
}

static void require_running(void)
{
    require(machine.running, "a call while QMP is not running");
}

static void *allocate(size_t bytes)
{
    require_running();
    void *memory = calloc(1, bytes);
    require(memory, "out of memory");
    return memory;
}

static void split(MPI_Comm parent, int color, int key, QMP_comm_t comm)
{
    MPI_Comm_split(parent, color, key, &comm->mpi);
    MPI_Comm_rank(comm->mpi, &comm->rank);
    MPI_Comm_size(comm->mpi, &comm->size);
}

QMP_status_t QMP_init_msg_passing(int *argc, char ***argv, QMP_thread_level_t required,
                                  QMP_thread_level_t *provided)
{
    static const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                                 MPI_THREAD_MULTIPLE};
    require(!machine.running, "started twice");
    int started = 0, level = 0;
    MPI_Initialized(&started);
    if (started)
        MPI_Query_thread(&level);
    else
        MPI_Init_thread(argc, argv, levels[required], &level);
    for (int i = QMP_THREAD_SINGLE; i <= QMP_THREAD_MULTIPLE; i++)
        if (levels[i] == level)
            *provided = (QMP_thread_level_t)i;
    split(MPI_COMM_WORLD, 0, 0, &machine.comm);
    machine.running = true;
    if (machine.comm.rank == 0)
        fputs("QMP is the tests' stand-in, not the real library\n", stderr);
    return QMP_SUCCESS;
}

QMP_bool_t QMP_is_initialized(void)
{
    return machine.running;
}

void QMP_finalize_msg_passing(void)
{
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (!finalised)
        MPI_Finalize();
    machine.running = false;
}

void QMP_abort(int error_code)
{
    MPI_Abort(MPI_COMM_WORLD, error_code);
}

QMP_comm_t QMP_comm_get_default(void)
{
    require_running();
    return &machine.comm;
}

int QMP_get_number_of_nodes(void)
{
    return QMP_comm_get_default()->size;
}

int QMP_get_node_number(void)
{
    return QMP_comm_get_default()->rank;
}

QMP_status_t QMP_comm_split(QMP_comm_t comm, int color, int key, QMP_comm_t *newcomm)
{
    *newcomm = allocate(sizeof **newcomm);
    split(comm->mpi, color, key, *newcomm);
    return QMP_SUCCESS;
}

QMP_status_t QMP_comm_free(QMP_comm_t comm)
{
    require_running();
    MPI_Comm_free(&comm->mpi);
    free(comm);
    return QMP_SUCCESS;
}

QMP_status_t QMP_comm_sum_double_array(QMP_comm_t comm, double value[], int length)
{
    require_running();
    MPI_Allreduce(MPI_IN_PLACE, value, length, MPI_DOUBLE, MPI_SUM, comm->mpi);
    return QMP_SUCCESS;
}

QMP_status_t QMP_declare_logical_topology_map(const int dims[], int ndim, const int map[],
                                              int mapdim)
{
    require(ndim <= MAX_DIMENSIONS, "too many dimensions");
    require(mapdim == (map ? ndim : 0), "a map of the wrong length");
    int ranks = 1;
    for (int i = 0; i < ndim; i++)
        ranks *= dims[i] > 0 ? dims[i] : 0;
    if (ranks != QMP_get_number_of_nodes())
        return QMP_INVALID_ARG;
    require(machine.dimensions == 0, "a topology declared twice");
    machine.dimensions = ndim;
    int rest = machine.comm.rank;
    for (int i = 0; i < ndim; i++) {
        const int axis = map ? map[i] : i;
        machine.grid[axis] = dims[axis];
        machine.coords[axis] = rest % dims[axis];
        rest /= dims[axis];
    }
    MPI_Barrier(machine.comm.mpi);
    return QMP_SUCCESS;
}

QMP_status_t QMP_declare_logical_topology(const int dims[], int ndim)
{
    return QMP_declare_logical_topology_map(dims, ndim, NULL, 0);
}

int QMP_get_logical_number_of_dimensions(void)
{
    return machine.dimensions;
}

const int *QMP_get_logical_dimensions(void)
{
    return machine.dimensions ? machine.grid : NULL;
}

const int *QMP_get_logical_coordinates(void)
{
    require(machine.dimensions > 0, "coordinates asked for without a topology");
    return machine.coords;
}

QMP_msgmem_t QMP_declare_msgmem(const void *buffer, size_t nbytes)
{
    require(nbytes <= INT_MAX, "a message of 2 GiB or more");
    QMP_msgmem_t memory = allocate(sizeof *memory);
    memory->buffer = (void *)buffer;
    memory->bytes = (int)nbytes;
    return memory;
}

void QMP_free_msgmem(QMP_msgmem_t memory)
{
    require(memory && memory->handles == 0, "freeing a msgmem that is NULL or in use");
    free(memory);
}

static QMP_msghandle_t declare(QMP_comm_t comm, QMP_msgmem_t memory, int rank, bool is_send)
{
    require(memory, "a message without a msgmem");
    require(rank >= 0 && rank < comm->size, "a rank out of range");
    require(rank != comm->rank, "a message to self, which only QMP's MPI flavour allows");
    QMP_msghandle_t handle = allocate(sizeof *handle);
    handle->memory = memory;
    memory->handles++;
    MPI_Request *request = &handle->request;
    if (is_send)
        MPI_Send_init(memory->buffer, memory->bytes, MPI_BYTE, rank, TAG, comm->mpi, request);
    else
        MPI_Recv_init(memory->buffer, memory->bytes, MPI_BYTE, rank, TAG, comm->mpi, request);
    return handle;
}

QMP_msghandle_t QMP_comm_declare_send_to(QMP_comm_t comm, QMP_msgmem_t memory, int rank,
                                         int priority)
{
    (void)priority;
    return declare(comm, memory, rank, true);
}

QMP_msghandle_t QMP_comm_declare_receive_from(QMP_comm_t comm, QMP_msgmem_t memory, int rank,
                                              int priority)
{
    (void)priority;
    return declare(comm, memory, rank, false);
}

void QMP_free_msghandle(QMP_msghandle_t handle)
{
    require_running();
    require(!handle->active, "freeing an active handle");
    MPI_Request_free(&handle->request);
    handle->memory->handles--;
    free(handle);
}

QMP_status_t QMP_start(QMP_msghandle_t handle)
{
    require_running();
    require(!handle->active, "starting an active handle");
    handle->active = true;
    MPI_Start(&handle->request);
    return QMP_SUCCESS;
}

QMP_bool_t QMP_is_complete(QMP_msghandle_t handle)
{
    int done = 1;
    if (handle->active)
        MPI_Test(&handle->request, &done, MPI_STATUS_IGNORE);
    handle->active = !done;
    return done;
}

QMP_status_t QMP_wait(QMP_msghandle_t handle)
{
    if (handle->active)
        MPI_Wait(&handle->request, MPI_STATUS_IGNORE);
    handle->active = false;
    return QMP_SUCCESS;
}
