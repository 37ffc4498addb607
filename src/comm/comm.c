/* The collectives, all made from the transport's one sum. */
#include <inttypes.h>
#include <string.h>

#include "comm/transport.h"
#include "core/status.h"
#include "core/sum.h"

/* Collectives go piece by piece through the stack, so that no rank can fail alone for memory. */
enum { PIECE_WORDS = 2048, PIECE_BYTES = PIECE_WORDS * sizeof(int64_t) };

dwf_comm *dwf_comm_retain(dwf_comm *comm)
{
    if (comm)
        comm->references++;
    return comm;
}

void dwf_comm_destroy(dwf_comm *comm)
{
    if (comm && --comm->references == 0)
        comm->transport->destroy(comm);
}

int dwf_comm_rank(const dwf_comm *comm)
{
    return comm ? comm->rank : 0;
}

int dwf_comm_size(const dwf_comm *comm)
{
    return comm ? comm->size : 1;
}

const char *dwf_comm_name(const dwf_comm *comm)
{
    return comm ? comm->transport->name : "none";
}

dwf_status dwf_comm_sum(dwf_comm *comm, int64_t *words, int64_t count)
{
    const int64_t most = 1 << 24;
    if (dwf_comm_size(comm) > 1)
        for (int64_t done = 0; done < count; done += most)
            DWF_TRY(comm->transport->sum(comm, words + done,
                                         (int)(count - done < most ? count - done : most)));
    return DWF_OK;
}

dwf_status dwf_comm_barrier(dwf_comm *comm)
{
    int64_t nothing = 0;
    return dwf_comm_sum(comm, &nothing, 1);
}

/* Shares out bytes that are each zero on all ranks but one. */
static dwf_status merge_bytes(dwf_comm *comm, char *data, size_t bytes)
{
    int64_t words[PIECE_WORDS];
    for (size_t done = 0; done < bytes; done += PIECE_BYTES) {
        const size_t piece = bytes - done < PIECE_BYTES ? bytes - done : PIECE_BYTES;
        const size_t count = (piece + sizeof *words - 1) / sizeof *words;
        words[count - 1] = 0;
        memcpy(words, data + done, piece);
        DWF_TRY(dwf_comm_sum(comm, words, (int64_t)count));
        memcpy(data + done, words, piece);
    }
    return DWF_OK;
}

dwf_status dwf_comm_broadcast(dwf_comm *comm, void *data, size_t bytes, int root)
{
    DWF_REQUIRE(root >= 0 && root < dwf_comm_size(comm), "there is no rank %d among %d", root,
                dwf_comm_size(comm));
    if (bytes == 0)
        return DWF_OK;
    DWF_REQUIRE(data, "the data to broadcast are NULL");
    if (dwf_comm_rank(comm) != root)
        memset(data, 0, bytes);
    return merge_bytes(comm, data, bytes);
}

dwf_status dwf_comm_gather(dwf_comm *comm, void *all, const void *mine, size_t bytes)
{
    if (bytes == 0)
        return DWF_OK;
    DWF_REQUIRE(all && mine, "the data to gather are NULL");
    const size_t before = bytes * dwf_comm_rank(comm), total = bytes * dwf_comm_size(comm);
    memmove((char *)all + before, mine, bytes);
    memset(all, 0, before);
    memset((char *)all + before + bytes, 0, total - before - bytes);
    return merge_bytes(comm, all, total);
}

/* Narrows down the failed ranks bit by bit, from the top. */
static dwf_status find_lowest_failure(dwf_comm *comm, bool failed, int *lowest)
{
    *lowest = 0;
    for (int bit = 1 << 30; bit > 0; bit >>= 1) {
        int64_t below = failed && comm->rank < (*lowest | bit);
        if (bit < comm->size) {
            DWF_TRY(dwf_comm_sum(comm, &below, 1));
            *lowest |= below ? 0 : bit;
        }
    }
    return DWF_OK;
}

dwf_status dwf_comm_agree(dwf_comm *comm, dwf_status mine)
{
    if (dwf_comm_size(comm) == 1)
        return mine;
    int64_t failures = mine != DWF_OK;
    DWF_TRY(dwf_comm_sum(comm, &failures, 1));
    if (failures == 0)
        return DWF_OK;

    struct {
        dwf_status status;
        char message[DWF_MESSAGE_BYTES];
    } failure = {.status = mine};
    strncpy(failure.message, dwf_error_message(), sizeof failure.message - 1);
    int rank = 0;
    DWF_TRY(find_lowest_failure(comm, mine != DWF_OK, &rank));
    DWF_TRY(dwf_comm_broadcast(comm, &failure, sizeof failure, rank));
    if (failures == comm->size)
        return DWF_FAIL(failure.status, "%s", failure.message);
    return DWF_FAIL(failure.status, "rank %d: %s", rank, failure.message);
}

dwf_status dwf_sum_over_ranks(dwf_comm *comm, dwf_sum *sums, int count)
{
    DWF_REQUIRE(count == 0 || (sums && count > 0), "the sums are NULL, or their count is negative");
    if (dwf_comm_size(comm) == 1)
        return DWF_OK;
    for (int i = 0; i < count; i++)
        dwf_sum_carry(&sums[i]);
    return dwf_comm_sum(comm, (int64_t *)sums, (int64_t)count * DWF_SUM_WORDS);
}

static dwf_status check_sizes(const dwf_message *messages, int count)
{
    for (int i = 0; i < count; i++)
        if (messages[i].bytes > DWF_MAX_MESSAGE_BYTES)
            return DWF_FAIL(DWF_ERROR_UNSUPPORTED,
                            "a message of %" PRId64 " bytes between this rank and rank %d is over "
                            "the limit of 2 GiB: use a rank grid with smaller faces",
                            messages[i].bytes, messages[i].peer);
    return DWF_OK;
}

dwf_status dwf_channel_create(dwf_comm *comm, dwf_channel **channel, const dwf_message *sends,
                              int send_count, const dwf_message *receives, int receive_count)
{
    *channel = NULL;
    DWF_TRY(check_sizes(sends, send_count));
    DWF_TRY(check_sizes(receives, receive_count));
    return comm->transport->open(comm, channel, sends, send_count, receives, receive_count);
}
