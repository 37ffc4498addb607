/* The transport on MPI. */
#include "dwf/mpi.h"

#include "comm/transport.h"
#include "core/memory.h"
#include "core/status.h"

/* The communicator is private, and all ranks run their rounds in one order: one tag is enough. */
enum { TAG = 0 };

typedef struct mpi_comm {
    dwf_comm base;
    MPI_Comm mpi;
} mpi_comm;

struct dwf_channel {
    dwf_status status;      /* once it has failed, the channel stays so */
    int receives, count;    /* of requests */
    MPI_Request requests[]; /* the receives, then the sends */
};

static bool is_running(void)
{
    int started = 0, finalised = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finalised);
    return started && !finalised;
}

/* MPI aborts on nearly every call outside its lifetime. */
static dwf_status check_running(void)
{
    if (is_running())
        return DWF_OK;
    return DWF_FAIL(DWF_ERROR_COMM, "MPI is not running: the host must call MPI_Init_thread "
                                    "before it uses the library, and MPI_Finalize afterwards");
}

static dwf_status status_of(int code, const char *call)
{
    if (code == MPI_SUCCESS)
        return DWF_OK;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return DWF_FAIL(DWF_ERROR_COMM, "%s failed: %s", call, text);
}

static MPI_Comm mpi_of(const dwf_comm *comm)
{
    return ((const mpi_comm *)comm)->mpi;
}

static dwf_status sum_words(dwf_comm *comm, int64_t *words, int count)
{
    DWF_TRY(check_running());
    /* Unsigned, because only then is wrapping around defined. */
    return status_of(MPI_Allreduce(MPI_IN_PLACE, words, count, MPI_UINT64_T, MPI_SUM, mpi_of(comm)),
                     "MPI_Allreduce");
}

static void close_channel(dwf_channel *channel)
{
    if (is_running())
        for (int i = 0; i < channel->count; i++)
            MPI_Request_free(&channel->requests[i]);
    dwf_free(channel);
}

static dwf_status add_request(dwf_channel *channel, MPI_Comm mpi, const dwf_message *message)
{
    MPI_Request *request = &channel->requests[channel->count];
    const int bytes = (int)message->bytes;
    const int code =
        channel->count < channel->receives
            ? MPI_Recv_init(message->buffer, bytes, MPI_BYTE, message->peer, TAG, mpi, request)
            : MPI_Send_init(message->buffer, bytes, MPI_BYTE, message->peer, TAG, mpi, request);
    DWF_TRY(status_of(code, "declaring a persistent MPI message"));
    channel->count++;
    return DWF_OK;
}

static dwf_status open_channel(dwf_comm *comm, dwf_channel **channel, const dwf_message *sends,
                               int send_count, const dwf_message *receives, int receive_count)
{
    DWF_TRY(check_running());
    const int count = receive_count + send_count;
    dwf_channel *made =
        dwf_allocate_zeroed(1, sizeof *made + count * sizeof(MPI_Request), "MPI requests");
    DWF_TRY(dwf_allocated(made));
    made->receives = receive_count;
    for (int i = 0; i < count; i++) {
        const dwf_message *message = i < receive_count ? &receives[i] : &sends[i - receive_count];
        const dwf_status status = add_request(made, mpi_of(comm), message);
        if (status != DWF_OK) {
            close_channel(made);
            return status;
        }
    }
    *channel = made;
    return DWF_OK;
}

static void start_requests(dwf_channel *channel, int first, int end)
{
    if (channel->status == DWF_OK)
        channel->status = check_running();
    if (channel->status == DWF_OK)
        channel->status =
            status_of(MPI_Startall(end - first, channel->requests + first), "MPI_Startall");
}

static void post_receives(dwf_channel *channel)
{
    start_requests(channel, 0, channel->receives);
}

static void start_sends(dwf_channel *channel)
{
    start_requests(channel, channel->receives, channel->count);
}

static bool poll_channel(dwf_channel *channel)
{
    int done = 0;
    if (channel->status == DWF_OK)
        channel->status =
            status_of(MPI_Testall(channel->count, channel->requests, &done, MPI_STATUSES_IGNORE),
                      "MPI_Testall");
    return done || channel->status != DWF_OK;
}

static dwf_status wait_channel(dwf_channel *channel)
{
    if (channel->status == DWF_OK)
        channel->status = status_of(
            MPI_Waitall(channel->count, channel->requests, MPI_STATUSES_IGNORE), "MPI_Waitall");
    return channel->status;
}

static void destroy_comm(dwf_comm *comm)
{
    if (is_running())
        MPI_Comm_free(&((mpi_comm *)comm)->mpi);
    dwf_free(comm);
}

static const dwf_transport transport = {
    .name = "mpi",
    .sum = sum_words,
    .open = open_channel,
    .close = close_channel,
    .post_receives = post_receives,
    .start_sends = start_sends,
    .poll = poll_channel,
    .wait = wait_channel,
    .destroy = destroy_comm,
};

static dwf_status check_host(MPI_Comm host)
{
    DWF_TRY(check_running());
    DWF_REQUIRE(host != MPI_COMM_NULL, "the host's communicator is MPI_COMM_NULL");
    int joins_two_groups = 0;
    DWF_TRY(status_of(MPI_Comm_test_inter(host, &joins_two_groups), "MPI_Comm_test_inter"));
    DWF_REQUIRE(!joins_two_groups, "the host's communicator is an intercommunicator");
    return DWF_OK;
}

/* A duplicate has the ranks and the topology of its original. */
static void read_place(dwf_comm *comm, MPI_Comm mpi)
{
    MPI_Comm_rank(mpi, &comm->rank);
    MPI_Comm_size(mpi, &comm->size);
    int topology = MPI_UNDEFINED, dimensions = 0, periodic[4];
    MPI_Topo_test(mpi, &topology);
    if (topology == MPI_CART)
        MPI_Cartdim_get(mpi, &dimensions);
    if (dimensions == 4)
        MPI_Cart_get(mpi, 4, comm->grid, periodic, comm->coords);
}

dwf_status dwf_comm_create_mpi(dwf_comm **comm, MPI_Comm host)
{
    DWF_REQUIRE(comm, "dwf_comm_create_mpi needs a place for its result");
    *comm = NULL;
    DWF_TRY(check_host(host));

    /* Built on the stack first, so that the ranks can agree on whether the heap had room. */
    mpi_comm draft = {.base = {.transport = &transport, .references = 1}};
    DWF_TRY(status_of(MPI_Comm_dup(host, &draft.mpi), "MPI_Comm_dup"));
    MPI_Comm_set_errhandler(draft.mpi, MPI_ERRORS_RETURN);
    read_place(&draft.base, draft.mpi);

    mpi_comm *made = dwf_allocate(1, sizeof *made, "a communicator");
    const dwf_status status = dwf_comm_agree(&draft.base, dwf_allocated(made));
    if (!made || status != DWF_OK) {
        MPI_Comm_free(&draft.mpi);
        dwf_free(made);
        return status;
    }
    *made = draft;
    *comm = &made->base;
    return DWF_OK;
}
