/* Carrying an item for each site of a list to the rank that holds the site, and one back. */
#ifndef DWF_STENCIL_ROUTE_H
#define DWF_STENCIL_ROUTE_H

#include "lattice/lattice.h"

/* Items are numbered by their other end's rank, but those that stay on this rank come last. */
typedef struct dwf_route {
    dwf_lattice *lattice;
    int32_t *items;  /* for each site of the list, its item's number */
    int32_t *sites;  /* for each site of the list, its number on the rank that holds it */
    dwf_peer *peers; /* on the way out */
    int peer_count;
    int64_t own_count;     /* of items that stay on this rank */
    int64_t arrival_count; /* of items for this rank's sites, those that stay included */
} dwf_route;

/* The items of one trip along a route. */
typedef struct dwf_trip {
    dwf_exchange exchange;
    char *own;
    int64_t item_bytes, sent_count, received_count;
} dwf_trip;

/* Refuses coordinates outside the global lattice. Not collective. */
dwf_status dwf_check_site(const dwf_geometry *geometry, const int x[4]);

/* Collective. `status` is that of the caller's own checks, and the ranks agree on it too. Sites
 * must have that parity. A failed route can be destroyed. */
dwf_status dwf_route_create(dwf_route *route, dwf_lattice *lattice, dwf_parity parity,
                            int64_t count, const int (*sites)[4], dwf_status status);
void dwf_route_destroy(dwf_route *route);

/* Collective. A zeroed or failed trip can be destroyed. */
dwf_status dwf_trip_create(dwf_trip *trip, const dwf_route *route, bool is_return,
                           int64_t item_bytes);
void dwf_trip_destroy(dwf_trip *trip);

/* Fill every departure, go, and read the arrivals. */
void *dwf_trip_departure(const dwf_trip *trip, int64_t item);
dwf_status dwf_trip_go(dwf_trip *trip, const dwf_route *route);
const void *dwf_trip_arrival(const dwf_trip *trip, int64_t item);

#endif
