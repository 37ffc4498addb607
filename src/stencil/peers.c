/* A plan's account of its messages. */
#include <stdio.h>

#include "core/memory.h"
#include "core/status.h"
#include "stencil/plan.h"

static void add_halo(dwf_stencil_peer *by_rank, const dwf_halo *halo, int64_t site_bytes)
{
    for (const dwf_peer *peer = halo->peers; peer != halo->peers + halo->peer_count; peer++) {
        dwf_stencil_peer *total = &by_rank[peer->rank];
        total->rank = peer->rank;
        total->sent_sites += peer->send_items;
        total->sent_bytes += peer->send_items * site_bytes;
        total->received_sites += peer->receive_items;
        total->received_bytes += peer->receive_items * site_bytes;
    }
}

dwf_status dwf_plan_peers(dwf_stencil *stencil)
{
    const int ranks = dwf_comm_size(stencil->lattice->comm);
    dwf_stencil_peer *peers = dwf_allocate_zeroed(ranks, sizeof *peers, "a stencil's peers");
    DWF_TRY(dwf_allocated(peers));
    stencil->peers = peers;
    for (int k = 0; k < stencil->input_count; k++) {
        const dwf_plan_input *input = &stencil->inputs[k];
        for (int other = 0; other < 2; other++)
            if (input->ghosts[other].key_count > 0)
                add_halo(peers, &input->ghosts[other].halo, (int64_t)input->site_bytes);
    }
    for (int rank = 0; rank < ranks; rank++)
        if (peers[rank].sent_sites > 0 || peers[rank].received_sites > 0)
            peers[stencil->peer_count++] = peers[rank];
    return DWF_OK;
}

int dwf_stencil_peers(const dwf_stencil *stencil, const dwf_stencil_peer **peers)
{
    *peers = stencil->peers;
    return stencil->peer_count;
}

size_t dwf_stencil_describe(const dwf_stencil *stencil, char *text, size_t size)
{
    const int rank = dwf_comm_rank(stencil->lattice->comm);
    if (stencil->peer_count == 0)
        return snprintf(text, size, "rank %d: no messages\n", rank);

    size_t length = 0;
    for (int i = 0; i < stencil->peer_count; i++) {
        const dwf_stencil_peer *peer = &stencil->peers[i];
        const bool has_room = length < size;
        length +=
            snprintf(has_room ? text + length : NULL, has_room ? size - length : 0,
                     "rank %d with rank %d: sends %lld sites in %lld bytes, receives %lld "
                     "sites in %lld bytes\n",
                     rank, peer->rank, (long long)peer->sent_sites, (long long)peer->sent_bytes,
                     (long long)peer->received_sites, (long long)peer->received_bytes);
    }
    return length;
}
