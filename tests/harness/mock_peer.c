#include "harness/mock_peer.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "core/status.h"
#include "harness/checks.h"

struct dwf_channel {
    mock_peer *peer;
    dwf_message send, receive;
    double seconds_left, last_poll;
};

/* The other rank adds zeros: it has no error, and its coordinates are the origin. */
static dwf_status sum(dwf_comm *comm, int64_t *words, int count)
{
    (void)comm, (void)words, (void)count;
    return DWF_OK;
}

static dwf_status open_channel(dwf_comm *comm, dwf_channel **channel, const dwf_message *sends,
                               int send_count, const dwf_message *receives, int receive_count)
{
    assert_that(send_count == 1 && receive_count == 1 && sends->bytes == receives->bytes);
    *channel = malloc(sizeof **channel);
    assert_that(*channel);
    **channel = (dwf_channel){.peer = (mock_peer *)comm, .send = *sends, .receive = *receives};
    return DWF_OK;
}

static void close_channel(dwf_channel *channel)
{
    free(channel);
}

static mock_peer *enter(const dwf_channel *channel)
{
    channel->peer->calls_off_master += omp_get_thread_num() != 0;
    return channel->peer;
}

static void post_receives(dwf_channel *channel)
{
    if (enter(channel)->poisons)
        memset(channel->receive.buffer, 0xff, channel->receive.bytes);
}

static void start_sends(dwf_channel *channel)
{
    channel->seconds_left = enter(channel)->message_seconds;
    channel->last_poll = omp_get_wtime();
    channel->peer->in_flight = true;
}

static bool advance(dwf_channel *channel)
{
    const double now = omp_get_wtime(), gap = now - channel->last_poll;
    channel->last_poll = now;
    if (gap <= MOCK_SHORT_INTERVAL)
        channel->seconds_left -= gap;
    if (channel->peer->in_flight && channel->seconds_left <= 0) {
        memcpy(channel->receive.buffer, channel->send.buffer, channel->send.bytes);
        channel->peer->arrivals++;
        channel->peer->in_flight = false;
    }
    return !channel->peer->in_flight;
}

static bool poll_channel(dwf_channel *channel)
{
    enter(channel)->polls++;
    return advance(channel);
}

static dwf_status wait_channel(dwf_channel *channel)
{
    mock_peer *peer = enter(channel);
    peer->waits++;
    if (peer->on_wait)
        peer->on_wait(peer->context);
    if (isinf(peer->message_seconds))
        channel->seconds_left = 0;
    while (!advance(channel))
        continue;
    return peer->fails ? DWF_FAIL(DWF_ERROR_COMM, "the mock peer has gone") : DWF_OK;
}

static void leave_to_the_pool(dwf_comm *comm)
{
    (void)comm;
}

mock_peer *make_mock_peer(void)
{
    static const dwf_transport transport = {.name = "mock",
                                            .sum = sum,
                                            .open = open_channel,
                                            .close = close_channel,
                                            .post_receives = post_receives,
                                            .start_sends = start_sends,
                                            .poll = poll_channel,
                                            .wait = wait_channel,
                                            .destroy = leave_to_the_pool};
    mock_peer *peer = pool_allocate(1, sizeof *peer);
    peer->comm = (dwf_comm){&transport, 1, 0, 2, .grid = {1, 1, 1, 2}, .coords = {0, 0, 0, 1}};
    return peer;
}
