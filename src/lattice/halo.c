#include "lattice/halo.h"

#include "core/memory.h"
#include "core/status.h"

/* A ghost that this rank receives from one side is one that it sends to the other. */
typedef struct route {
    int from, to; /* ranks; -1 if the parity leaves that transfer out */
    int32_t site;
} route;

static route route_of(const dwf_geometry *geometry, const dwf_ghost *ghost, dwf_parity parity)
{
    int inside[4], opposite[4];
    for (int mu = 0; mu < 4; mu++) {
        inside[mu] = dwf_wrap(ghost->x[mu], geometry->local[mu]);
        opposite[mu] = 2 * inside[mu] - ghost->x[mu];
    }
    int64_t site = 0;
    const int from = dwf_site_owner(geometry, ghost->x, &site);
    const int to = dwf_site_owner(geometry, opposite, &site);
    const bool receives = parity == DWF_WHOLE || dwf_site_parity(geometry, ghost->x) == (int)parity;
    const bool sends = parity == DWF_WHOLE || dwf_site_parity(geometry, inside) == (int)parity;
    return (route){receives ? from : -1, sends ? to : -1, (int32_t)site};
}

/* Lists the ranks that have traffic, and turns their counts into their first items. */
static dwf_status list_peers(dwf_halo *halo, dwf_peer *traffic, int ranks)
{
    int count = 0;
    for (int rank = 0; rank < ranks; rank++)
        count += traffic[rank].send_items + traffic[rank].receive_items > 0;
    halo->peers = dwf_allocate(count, sizeof *halo->peers, "a halo's peers");
    DWF_TRY(dwf_allocated(halo->peers));
    for (int rank = 0; rank < ranks; rank++) {
        const dwf_peer peer = {rank, traffic[rank].send_items, traffic[rank].receive_items};
        if (peer.send_items + peer.receive_items > 0)
            halo->peers[halo->peer_count++] = peer;
        traffic[rank] = (dwf_peer){rank, halo->send_count, halo->receive_count};
        halo->send_count += peer.send_items;
        halo->receive_count += peer.receive_items;
    }
    return DWF_OK;
}

static dwf_status plan(dwf_halo *halo, const dwf_geometry *geometry, const dwf_ghost *ghosts,
                       int64_t ghost_count, dwf_parity parity, dwf_peer *traffic, int ranks)
{
    for (int64_t i = 0; i < ghost_count; i++) {
        const route way = route_of(geometry, &ghosts[i], parity);
        if (way.from >= 0)
            traffic[way.from].receive_items++;
        if (way.to >= 0)
            traffic[way.to].send_items++;
    }
    DWF_TRY(list_peers(halo, traffic, ranks));
    halo->sends = dwf_allocate(halo->send_count, sizeof *halo->sends, "a halo's list of sites");
    DWF_TRY(dwf_allocated(halo->sends));
    halo->slots = dwf_allocate(ghost_count, sizeof *halo->slots, "a halo's list of ghosts");
    DWF_TRY(dwf_allocated(halo->slots));

    for (int64_t i = 0; i < ghost_count; i++) {
        const route way = route_of(geometry, &ghosts[i], parity);
        halo->slots[i] = way.from >= 0 ? (int32_t)traffic[way.from].receive_items++ : -1;
        if (way.to >= 0)
            halo->sends[traffic[way.to].send_items++] = (dwf_halo_item){way.site, ghosts[i].tag};
    }
    return DWF_OK;
}

dwf_status dwf_halo_create(dwf_halo *halo, const dwf_geometry *geometry, const dwf_ghost *ghosts,
                           int64_t ghost_count, dwf_parity parity)
{
    *halo = (dwf_halo){0};
    if (ghost_count > INT32_MAX)
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED, "a halo has more than 2^31 sites");
    const int ranks = (int)(geometry->sites / geometry->local_sites);
    dwf_peer *traffic = dwf_allocate_zeroed(ranks, sizeof *traffic, "a halo's traffic");
    DWF_TRY(dwf_allocated(traffic));
    const dwf_status status = plan(halo, geometry, ghosts, ghost_count, parity, traffic, ranks);
    dwf_free(traffic);
    return status;
}

void dwf_halo_destroy(dwf_halo *halo)
{
    dwf_free(halo->peers);
    dwf_free(halo->sends);
    dwf_free(halo->slots);
    *halo = (dwf_halo){0};
}
