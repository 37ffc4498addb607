/* The messages that bring the ghosts of some of a stencil's inputs up to date. All of those inputs
 * share one message to each peer. */
#ifndef DWF_STENCIL_ROUND_H
#define DWF_STENCIL_ROUND_H

#include "stencil/plan.h"

/* One ghost set's share of the messages to and from one peer. */
typedef struct dwf_parcel {
    int input;
    const dwf_halo_item *sends;
    char *ghosts;
    int64_t first_send, send_count; /* among the round's sites */
    int64_t send_at;                /* in bytes of the exchange's buffers, as are the next two */
    int64_t receive_at, receive_bytes;
} dwf_parcel;

struct dwf_round {
    dwf_round *next;
    uint32_t inputs; /* a bit for each */
    dwf_exchange exchange;
    dwf_parcel *parcels;
    int parcel_count;
    int64_t send_count, receive_bytes;
};

/* The plan's round for these inputs. Collective, since it is made the first time. */
dwf_status dwf_round_find(dwf_round **round, dwf_stencil *stencil, uint32_t inputs);

/* Destroys the rounds after it too. */
void dwf_round_destroy(dwf_round *round);

/* Copies a range of the round's sites into the messages. */
void dwf_round_pack(const dwf_round *round, const dwf_field *const *inputs, int64_t begin,
                    int64_t end);

/* Copies a range of the bytes that arrived to the ghosts, which outlast the round. */
void dwf_round_unpack(const dwf_round *round, int64_t begin, int64_t end);

#endif
