#include "stencil/route.h"

#include "core/memory.h"
#include "core/status.h"

enum { MAX_COUNT_STEPS = 31 };

dwf_status dwf_check_site(const dwf_geometry *geometry, const int x[4])
{
    const int *dims = geometry->dims;
    for (int mu = 0; mu < 4; mu++)
        DWF_REQUIRE(x[mu] >= 0 && x[mu] < dims[mu],
                    "the site %d,%d,%d,%d is outside the %dx%dx%dx%d lattice", x[0], x[1], x[2],
                    x[3], dims[0], dims[1], dims[2], dims[3]);
    return DWF_OK;
}

static dwf_status run_round(dwf_exchange *exchange)
{
    dwf_exchange_post(exchange);
    dwf_exchange_start(exchange);
    return dwf_exchange_wait(exchange);
}

/* Ranks learn how many items come from each other by Bruck's all-to-all, since a global sum would
 * need a word for every pair. In each step, the counts that still have `distance` to go, as a bit
 * of their whole way, move that many ranks on. */
static dwf_status open_count_step(dwf_exchange *step, dwf_comm *comm, int distance)
{
    const int ranks = dwf_comm_size(comm), rank = dwf_comm_rank(comm);
    int64_t moving = 0;
    for (int way = 0; way < ranks; way++)
        moving += (way & distance) != 0;
    const int to = (rank + distance) % ranks, from = dwf_wrap(rank - distance, ranks);
    const dwf_peer peers[2] = {{to, moving, to == from ? moving : 0}, {from, 0, moving}};
    return dwf_exchange_create(step, comm, peers, to == from ? 1 : 2, sizeof(int64_t));
}

/* Until the last step, peers[way].receive_items holds the count that has that whole way. */
static dwf_status take_count_step(dwf_exchange *step, dwf_peer *peers, int ranks, int distance)
{
    int64_t *leaving = (int64_t *)step->send;
    for (int way = 0; way < ranks; way++)
        if (way & distance)
            *leaving++ = peers[way].receive_items;
    DWF_TRY(run_round(step));
    const int64_t *arriving = (const int64_t *)step->receive;
    for (int way = 0; way < ranks; way++)
        if (way & distance)
            peers[way].receive_items = *arriving++;
    return DWF_OK;
}

/* Sets each rank's receive_items from the others' send_items, unless `status` is bad on one. */
static dwf_status exchange_counts(dwf_peer *peers, dwf_comm *comm, dwf_status status)
{
    const int ranks = dwf_comm_size(comm), rank = dwf_comm_rank(comm);
    dwf_exchange steps[MAX_COUNT_STEPS] = {{0}};
    int step_count = 0;
    for (; status == DWF_OK && (ranks - 1) >> step_count; step_count++)
        status = open_count_step(&steps[step_count], comm, 1 << step_count);
    status = dwf_comm_agree(comm, status);

    for (int way = 0; way < ranks && status == DWF_OK; way++)
        peers[way].receive_items = peers[(rank + way) % ranks].send_items;
    for (int i = 0; i < step_count; i++) {
        if (status == DWF_OK)
            status = take_count_step(&steps[i], peers, ranks, 1 << i);
        dwf_exchange_destroy(&steps[i]);
    }
    for (int way = 0; way < ranks && status == DWF_OK; way++) {
        const int from = dwf_wrap(rank - way, ranks);
        if (from > way) {
            const int64_t count = peers[way].receive_items;
            peers[way].receive_items = peers[from].receive_items;
            peers[from].receive_items = count;
        }
    }
    return status;
}

/* Leaves each site's rank in route->items, and counts the sites of each rank. */
static dwf_status find_owners(dwf_route *route, dwf_parity parity, int64_t count,
                              const int (*sites)[4])
{
    const dwf_geometry *geometry = &route->lattice->geometry;
    for (int64_t i = 0; i < count; i++) {
        const int *x = sites[i];
        DWF_TRY(dwf_check_site(geometry, x));
        int local[4];
        for (int mu = 0; mu < 4; mu++)
            local[mu] = x[mu] - geometry->origin[mu];
        DWF_REQUIRE(parity == DWF_WHOLE || dwf_site_parity(geometry, local) == (int)parity,
                    "the site %d,%d,%d,%d is not in a field of %s sites", x[0], x[1], x[2], x[3],
                    parity == DWF_EVEN ? "even" : "odd");
        int64_t number = 0;
        route->items[i] = dwf_site_owner(geometry, local, &number);
        route->sites[i] = (int32_t)number;
        route->peers[route->items[i]].send_items++;
    }
    return DWF_OK;
}

/* Turns the ranks in route->items into item numbers. */
static void number_items(dwf_route *route, int64_t count)
{
    const int ranks = dwf_comm_size(route->lattice->comm), me = dwf_comm_rank(route->lattice->comm);
    /* Each rank's next number passes through its receive_items, which are not known yet. */
    int64_t first = 0;
    for (int rank = 0; rank < ranks; rank++)
        if (rank != me) {
            route->peers[rank].receive_items = first;
            first += route->peers[rank].send_items;
        }
    route->peers[me].receive_items = first;
    for (int64_t i = 0; i < count; i++)
        route->items[i] = (int32_t)route->peers[route->items[i]].receive_items++;
}

static dwf_status sort_sites(dwf_route *route, dwf_parity parity, int64_t count,
                             const int (*sites)[4])
{
    DWF_REQUIRE(count >= 0 && count <= INT32_MAX, "a list of %lld sites: it can have from 0 to %d",
                (long long)count, INT32_MAX);
    DWF_REQUIRE(sites || count == 0, "the list of sites is NULL");
    const char *what = "a list of sites";
    route->peers = dwf_allocate_zeroed(dwf_comm_size(route->lattice->comm), sizeof(dwf_peer), what);
    DWF_TRY(dwf_allocated(route->peers));
    route->items = dwf_allocate(count, sizeof *route->items, what);
    DWF_TRY(dwf_allocated(route->items));
    route->sites = dwf_allocate(count, sizeof *route->sites, what);
    DWF_TRY(dwf_allocated(route->sites));
    DWF_TRY(find_owners(route, parity, count, sites));
    number_items(route, count);
    return DWF_OK;
}

dwf_status dwf_route_create(dwf_route *route, dwf_lattice *lattice, dwf_parity parity,
                            int64_t count, const int (*sites)[4], dwf_status status)
{
    *route = (dwf_route){.lattice = lattice};
    if (status == DWF_OK)
        status = sort_sites(route, parity, count, sites);
    DWF_TRY(exchange_counts(route->peers, lattice->comm, status));

    for (int rank = 0; rank < dwf_comm_size(lattice->comm); rank++) {
        dwf_peer peer = route->peers[rank];
        peer.rank = rank;
        route->arrival_count += peer.receive_items;
        if (rank == dwf_comm_rank(lattice->comm))
            route->own_count = peer.send_items;
        else if (peer.send_items > 0 || peer.receive_items > 0)
            route->peers[route->peer_count++] = peer;
    }
    return DWF_OK;
}

void dwf_route_destroy(dwf_route *route)
{
    dwf_free(route->items);
    dwf_free(route->sites);
    dwf_free(route->peers);
}

static dwf_status open_trip(dwf_trip *trip, const dwf_route *route, bool is_return)
{
    const char *what = "the values of a list of sites";
    trip->own = dwf_allocate(route->own_count, trip->item_bytes, what);
    DWF_TRY(dwf_allocated(trip->own));
    dwf_peer *peers = dwf_allocate(route->peer_count, sizeof *peers, what);
    DWF_TRY(dwf_allocated(peers));
    for (int p = 0; p < route->peer_count; p++) {
        const dwf_peer out = route->peers[p];
        peers[p] = is_return ? (dwf_peer){out.rank, out.receive_items, out.send_items} : out;
        trip->sent_count += peers[p].send_items;
        trip->received_count += peers[p].receive_items;
    }
    const dwf_status status = dwf_exchange_create(&trip->exchange, route->lattice->comm, peers,
                                                  route->peer_count, trip->item_bytes);
    dwf_free(peers);
    return status;
}

dwf_status dwf_trip_create(dwf_trip *trip, const dwf_route *route, bool is_return,
                           int64_t item_bytes)
{
    *trip = (dwf_trip){.item_bytes = item_bytes};
    return dwf_comm_agree(route->lattice->comm, open_trip(trip, route, is_return));
}

void dwf_trip_destroy(dwf_trip *trip)
{
    dwf_exchange_destroy(&trip->exchange);
    dwf_free(trip->own);
}

static char *find_item(const dwf_trip *trip, char *travelling, int64_t count, int64_t item)
{
    return item < count ? travelling + item * trip->item_bytes
                        : trip->own + (item - count) * trip->item_bytes;
}

void *dwf_trip_departure(const dwf_trip *trip, int64_t item)
{
    return find_item(trip, trip->exchange.send, trip->sent_count, item);
}

const void *dwf_trip_arrival(const dwf_trip *trip, int64_t item)
{
    return find_item(trip, trip->exchange.receive, trip->received_count, item);
}

dwf_status dwf_trip_go(dwf_trip *trip, const dwf_route *route)
{
    dwf_lattice_count(route->lattice, &(dwf_counters){.sent_bytes = trip->exchange.send_bytes,
                                                      .sent_messages = trip->exchange.messages});
    return run_round(&trip->exchange);
}
