#include "comm/exchange.h"

#include "core/memory.h"
#include "core/status.h"

/* Lays the messages that are not empty end to end in `buffer`, and returns how many there are. */
static int list_messages(dwf_message *messages, char *buffer, const dwf_peer *peers, int peer_count,
                         int64_t item_bytes, bool sending)
{
    int count = 0;
    for (int i = 0; i < peer_count; i++) {
        const int64_t bytes = item_bytes * (sending ? peers[i].send_items : peers[i].receive_items);
        if (bytes > 0)
            messages[count++] = (dwf_message){peers[i].rank, buffer, bytes};
        buffer += bytes;
    }
    return count;
}

dwf_status dwf_exchange_create(dwf_exchange *exchange, dwf_comm *comm, const dwf_peer *peers,
                               int peer_count, int64_t item_bytes)
{
    int64_t send_items = 0, receive_items = 0;
    for (int i = 0; i < peer_count; i++) {
        send_items += peers[i].send_items;
        receive_items += peers[i].receive_items;
    }
    *exchange = (dwf_exchange){
        .comm = comm, .item_bytes = item_bytes, .send_bytes = send_items * item_bytes};
    if (send_items + receive_items == 0)
        return DWF_OK;

    exchange->send = dwf_allocate(send_items, item_bytes, "a halo's send buffer");
    DWF_TRY(dwf_allocated(exchange->send));
    exchange->receive = dwf_allocate(receive_items, item_bytes, "a halo's receive buffer");
    DWF_TRY(dwf_allocated(exchange->receive));
    dwf_message *sends = dwf_allocate(peer_count, 2 * sizeof *sends, "a list of messages");
    DWF_TRY(dwf_allocated(sends));
    dwf_message *receives = sends + peer_count;

    const int send_count =
        list_messages(sends, exchange->send, peers, peer_count, item_bytes, true);
    const int receive_count =
        list_messages(receives, exchange->receive, peers, peer_count, item_bytes, false);
    exchange->messages = send_count;
    const dwf_status status =
        dwf_channel_create(comm, &exchange->channel, sends, send_count, receives, receive_count);
    dwf_free(sends);
    return status;
}

void dwf_exchange_destroy(dwf_exchange *exchange)
{
    if (exchange->channel)
        exchange->comm->transport->close(exchange->channel);
    dwf_free(exchange->send);
    dwf_free(exchange->receive);
    *exchange = (dwf_exchange){0};
}

void dwf_exchange_post(dwf_exchange *exchange)
{
    if (exchange->channel)
        exchange->comm->transport->post_receives(exchange->channel);
}

void dwf_exchange_start(dwf_exchange *exchange)
{
    if (exchange->channel)
        exchange->comm->transport->start_sends(exchange->channel);
}

bool dwf_exchange_poll(dwf_exchange *exchange)
{
    return !exchange->channel || exchange->comm->transport->poll(exchange->channel);
}

dwf_status dwf_exchange_wait(dwf_exchange *exchange)
{
    return exchange->channel ? exchange->comm->transport->wait(exchange->channel) : DWF_OK;
}
