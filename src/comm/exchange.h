/* A halo exchange: items of one size, sent to and received from a fixed list of peers, in one
 * persistent message each way per peer. */
#ifndef DWF_COMM_EXCHANGE_H
#define DWF_COMM_EXCHANGE_H

#include "comm/transport.h"

typedef struct dwf_peer {
    int rank;
    int64_t send_items, receive_items;
} dwf_peer;

typedef struct dwf_exchange {
    dwf_comm *comm;
    dwf_channel *channel; /* NULL if there is nothing to send or receive */
    char *send, *receive; /* the peers' items, one peer after another, with no gaps */
    int64_t item_bytes;
    int64_t send_bytes, messages; /* that this rank sends in a round */
} dwf_exchange;

/* Not collective: the caller makes the ranks agree on the status before the first round. The
 * buffers are not touched. A zeroed or failed exchange can be destroyed. */
dwf_status dwf_exchange_create(dwf_exchange *exchange, dwf_comm *comm, const dwf_peer *peers,
                               int peer_count, int64_t item_bytes);
void dwf_exchange_destroy(dwf_exchange *exchange);

/* A round: post; fill `send`; start; poll now and then; wait; read `receive`. */
void dwf_exchange_post(dwf_exchange *exchange);
void dwf_exchange_start(dwf_exchange *exchange);
bool dwf_exchange_poll(dwf_exchange *exchange);
dwf_status dwf_exchange_wait(dwf_exchange *exchange);

#endif
