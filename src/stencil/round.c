#include "stencil/round.h"

#include <string.h>

#include "core/memory.h"
#include "core/status.h"

/* Adds what `set` has for that peer, if anything. The exchange's items are bytes. */
static void add_parcel(dwf_round *round, dwf_peer *peer, int64_t *send_bytes, int input,
                       const dwf_ghost_set *set, int64_t site_bytes)
{
    int64_t sent_before = 0, received_before = 0;
    for (int i = 0; i < set->halo.peer_count; i++) {
        const dwf_peer *share = &set->halo.peers[i];
        if (share->rank == peer->rank) {
            round->parcels[round->parcel_count++] =
                (dwf_parcel){.input = input,
                             .sends = set->halo.sends + sent_before,
                             .ghosts = set->values + received_before * site_bytes,
                             .first_send = round->send_count,
                             .send_count = share->send_items,
                             .send_at = *send_bytes,
                             .receive_at = round->receive_bytes,
                             .receive_bytes = share->receive_items * site_bytes};
            round->send_count += share->send_items;
            *send_bytes += share->send_items * site_bytes;
            round->receive_bytes += share->receive_items * site_bytes;
            peer->send_items += share->send_items * site_bytes;
            peer->receive_items += share->receive_items * site_bytes;
            return;
        }
        sent_before += share->send_items;
        received_before += share->receive_items;
    }
}

static dwf_status lay_out(dwf_round *round, const dwf_stencil *stencil)
{
    const char *what = "a stencil's messages";
    round->parcels = dwf_allocate(INT64_C(2) * stencil->input_count * stencil->peer_count,
                                  sizeof *round->parcels, what);
    DWF_TRY(dwf_allocated(round->parcels));
    dwf_peer *peers = dwf_allocate_zeroed(stencil->peer_count, sizeof *peers, what);
    DWF_TRY(dwf_allocated(peers));

    int64_t send_bytes = 0;
    for (int p = 0; p < stencil->peer_count; p++) {
        peers[p].rank = stencil->peers[p].rank;
        for (int k = 0; k < stencil->input_count; k++)
            for (int other = 0; other < 2 && (round->inputs >> k & 1); other++)
                add_parcel(round, &peers[p], &send_bytes, k, &stencil->inputs[k].ghosts[other],
                           (int64_t)stencil->inputs[k].site_bytes);
    }
    const dwf_status status = dwf_exchange_create(&round->exchange, stencil->lattice->comm, peers,
                                                  stencil->peer_count, 1);
    dwf_free(peers);
    return status;
}

dwf_status dwf_round_find(dwf_round **round, dwf_stencil *stencil, uint32_t inputs)
{
    for (*round = stencil->rounds; *round; *round = (*round)->next)
        if ((*round)->inputs == inputs)
            return DWF_OK;

    dwf_round *made = dwf_allocate_zeroed(1, sizeof *made, "a stencil's messages");
    if (!made)
        return dwf_comm_agree(stencil->lattice->comm, DWF_ERROR_MEMORY);
    made->inputs = inputs;
    const dwf_status status = dwf_comm_agree(stencil->lattice->comm, lay_out(made, stencil));
    if (status != DWF_OK) {
        dwf_round_destroy(made);
        return status;
    }
    made->next = stencil->rounds;
    *round = stencil->rounds = made;
    return DWF_OK;
}

void dwf_round_destroy(dwf_round *round)
{
    while (round) {
        dwf_round *next = round->next;
        dwf_exchange_destroy(&round->exchange);
        dwf_free(round->parcels);
        dwf_free(round);
        round = next;
    }
}

/* `position` in a stretch of `count` from `first`, held within the stretch. */
static int64_t within(int64_t position, int64_t first, int64_t count)
{
    return position < first ? 0 : position - first < count ? position - first : count;
}

void dwf_round_pack(const dwf_round *round, const dwf_field *const *inputs, int64_t begin,
                    int64_t end)
{
    for (int p = 0; p < round->parcel_count; p++) {
        const dwf_parcel *parcel = &round->parcels[p];
        const dwf_field *field = inputs[parcel->input];
        const int64_t last = within(end, parcel->first_send, parcel->send_count);
        for (int64_t i = within(begin, parcel->first_send, parcel->send_count); i < last; i++)
            memcpy(round->exchange.send + parcel->send_at + i * field->site_bytes,
                   field->values + parcel->sends[i].site * field->stride, field->site_bytes);
    }
}

void dwf_round_unpack(const dwf_round *round, int64_t begin, int64_t end)
{
    for (int p = 0; p < round->parcel_count; p++) {
        const dwf_parcel *parcel = &round->parcels[p];
        const int64_t from = within(begin, parcel->receive_at, parcel->receive_bytes);
        const int64_t to = within(end, parcel->receive_at, parcel->receive_bytes);
        if (from < to)
            memcpy(parcel->ghosts + from, round->exchange.receive + parcel->receive_at + from,
                   to - from);
    }
}
