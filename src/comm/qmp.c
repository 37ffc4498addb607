/* The transport on QMP. Messages are addressed by rank, which needs no topology and reaches
 * diagonal neighbours. QMP matches those by the order in which they start, which is safe because
 * the communicator is private and all ranks run their rounds in one order. */
#include "dwf/qmp.h"

#include <qmp.h>

#include "comm/transport.h"
#include "core/memory.h"
#include "core/status.h"

/* QMP adds arrays of doubles only. Sums of 32-bit halves are exact in those, in any order, on up
 * to 2^21 ranks. */
enum { MAX_RANKS = 1 << 21, WORDS_PER_SUM = 2048 };

typedef struct qmp_comm {
    dwf_comm base;
    QMP_comm_t qmp;
} qmp_comm;

typedef struct declared_message {
    QMP_msgmem_t memory;
    QMP_msghandle_t handle;
} declared_message;

/* The handles stay single: polling one that QMP_declare_multiple made allocates each time. */
struct dwf_channel {
    dwf_status status;           /* once it has failed, the channel stays so */
    int receives, count;         /* of messages */
    declared_message messages[]; /* the receives, then the sends */
};

static dwf_status check_running(void)
{
    if (QMP_is_initialized())
        return DWF_OK;
    return DWF_FAIL(DWF_ERROR_COMM,
                    "QMP is not running: the host must call QMP_init_msg_passing before it uses "
                    "the library, and QMP_finalize_msg_passing afterwards");
}

/* The number is given, as QMP passes on MPI's codes, for which it has no text. */
static dwf_status status_of(QMP_status_t code, const char *call)
{
    if (code == QMP_SUCCESS)
        return DWF_OK;
    return DWF_FAIL(DWF_ERROR_COMM, "%s failed with status %d", call, (int)code);
}

static QMP_comm_t qmp_of(const dwf_comm *comm)
{
    return ((const qmp_comm *)comm)->qmp;
}

static dwf_status sum_block(QMP_comm_t qmp, int64_t *words, int count)
{
    double halves[2 * WORDS_PER_SUM];
    double *low = halves, *high = halves + count;
    for (int i = 0; i < count; i++) {
        low[i] = (uint32_t)words[i];
        high[i] = (uint32_t)((uint64_t)words[i] >> 32);
    }
    DWF_TRY(status_of(QMP_comm_sum_double_array(qmp, halves, 2 * count), "QMP's sum"));
    for (int i = 0; i < count; i++)
        words[i] = (int64_t)((uint64_t)low[i] + ((uint64_t)high[i] << 32));
    return DWF_OK;
}

static dwf_status sum_words(dwf_comm *comm, int64_t *words, int count)
{
    DWF_TRY(check_running());
    for (int left = count; left > 0; left -= WORDS_PER_SUM)
        DWF_TRY(sum_block(qmp_of(comm), words + (count - left),
                          left < WORDS_PER_SUM ? left : WORDS_PER_SUM));
    return DWF_OK;
}

/* After QMP has been finalised its handles can no longer be freed. */
static void close_channel(dwf_channel *channel)
{
    for (int i = 0; i < channel->count && QMP_is_initialized(); i++) {
        if (channel->messages[i].handle)
            QMP_free_msghandle(channel->messages[i].handle);
        if (channel->messages[i].memory)
            QMP_free_msgmem(channel->messages[i].memory);
    }
    dwf_free(channel);
}

static bool declare(declared_message *declared, QMP_comm_t qmp, const dwf_message *message,
                    bool is_receive)
{
    declared->memory = QMP_declare_msgmem(message->buffer, (size_t)message->bytes);
    if (!declared->memory)
        return false;
    declared->handle = is_receive
                           ? QMP_comm_declare_receive_from(qmp, declared->memory, message->peer, 0)
                           : QMP_comm_declare_send_to(qmp, declared->memory, message->peer, 0);
    return declared->handle != NULL;
}

static dwf_status open_channel(dwf_comm *comm, dwf_channel **channel, const dwf_message *sends,
                               int send_count, const dwf_message *receives, int receive_count)
{
    DWF_TRY(check_running());
    const int count = receive_count + send_count;
    dwf_channel *made =
        dwf_allocate_zeroed(1, sizeof *made + count * sizeof(declared_message), "QMP handles");
    DWF_TRY(dwf_allocated(made));
    made->receives = receive_count;
    made->count = count;
    for (int i = 0; i < count; i++) {
        const bool is_receive = i < receive_count;
        const dwf_message *message = is_receive ? &receives[i] : &sends[i - receive_count];
        if (!declare(&made->messages[i], qmp_of(comm), message, is_receive)) {
            close_channel(made);
            return DWF_FAIL(DWF_ERROR_MEMORY, "QMP has no memory for a message handle");
        }
    }
    *channel = made;
    return DWF_OK;
}

static void start_messages(dwf_channel *channel, int first, int end)
{
    if (channel->status == DWF_OK)
        channel->status = check_running();
    for (int i = first; i < end && channel->status == DWF_OK; i++)
        channel->status = status_of(QMP_start(channel->messages[i].handle), "QMP_start");
}

static void post_receives(dwf_channel *channel)
{
    start_messages(channel, 0, channel->receives);
}

static void start_sends(dwf_channel *channel)
{
    start_messages(channel, channel->receives, channel->count);
}

/* A test of one message drives them all, so the first that is not done ends the poll. */
static bool poll_channel(dwf_channel *channel)
{
    for (int i = 0; i < channel->count && channel->status == DWF_OK; i++)
        if (!QMP_is_complete(channel->messages[i].handle))
            return false;
    return true;
}

static dwf_status wait_channel(dwf_channel *channel)
{
    for (int i = 0; i < channel->count && channel->status == DWF_OK; i++)
        channel->status = status_of(QMP_wait(channel->messages[i].handle), "QMP_wait");
    return channel->status;
}

static void destroy_comm(dwf_comm *comm)
{
    if (QMP_is_initialized())
        QMP_comm_free(qmp_of(comm));
    dwf_free(comm);
}

static const dwf_transport transport = {
    .name = "qmp",
    .sum = sum_words,
    .open = open_channel,
    .close = close_channel,
    .post_receives = post_receives,
    .start_sends = start_sends,
    .poll = poll_channel,
    .wait = wait_channel,
    .destroy = destroy_comm,
};

static dwf_status read_place(dwf_comm *comm)
{
    comm->rank = QMP_get_node_number();
    comm->size = QMP_get_number_of_nodes();
    if (comm->size > MAX_RANKS)
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED, "QMP has %d ranks, and the limit is %d", comm->size,
                        MAX_RANKS);
    const int dimensions = QMP_get_logical_number_of_dimensions(); /* 0 if none is declared */
    if (dimensions < 4)
        return DWF_OK;
    const int *grid = QMP_get_logical_dimensions(), *coords = QMP_get_logical_coordinates();
    for (int axis = 4; axis < dimensions; axis++)
        if (grid[axis] != 1)
            return DWF_FAIL(DWF_ERROR_UNSUPPORTED,
                            "QMP's topology has %d ranks along its dimension %d, and only the "
                            "first four can be split",
                            grid[axis], axis + 1);
    for (int axis = 0; axis < 4; axis++) {
        comm->grid[axis] = grid[axis];
        comm->coords[axis] = coords[axis];
    }
    return DWF_OK;
}

dwf_status dwf_comm_create_qmp(dwf_comm **comm)
{
    DWF_REQUIRE(comm, "dwf_comm_create_qmp needs a place for its result");
    *comm = NULL;
    DWF_TRY(check_running());

    /* Built on the stack first, so that the ranks can agree on whether the heap had room. */
    qmp_comm draft = {.base = {.transport = &transport, .references = 1}};
    DWF_TRY(read_place(&draft.base));
    DWF_TRY(status_of(QMP_comm_split(QMP_comm_get_default(), 0, draft.base.rank, &draft.qmp),
                      "QMP_comm_split"));

    qmp_comm *made = dwf_allocate(1, sizeof *made, "a communicator");
    const dwf_status status = dwf_comm_agree(&draft.base, dwf_allocated(made));
    if (!made || status != DWF_OK) {
        QMP_comm_free(draft.qmp);
        dwf_free(made);
        return status;
    }
    *made = draft;
    *comm = &made->base;
    return DWF_OK;
}
