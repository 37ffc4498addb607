/* Which sites travel between which ranks, for a field of any type.
 *
 * Every rank passes the same list of ghosts, each relative to its own block. The blocks are alike,
 * so a rank can tell what the others will ask of it, and nothing is sent to find out. */
#ifndef DWF_LATTICE_HALO_H
#define DWF_LATTICE_HALO_H

#include "comm/exchange.h"
#include "lattice/geometry.h"

/* A site of another rank, in local coordinates. The tag says what is wanted of it. */
typedef struct dwf_ghost {
    int x[4];
    int tag;
} dwf_ghost;

typedef struct dwf_halo_item {
    int32_t site; /* lexicographic, in this rank's block */
    int32_t tag;
} dwf_halo_item;

typedef struct dwf_halo {
    dwf_peer *peers; /* for dwf_exchange_create */
    int peer_count;
    dwf_halo_item *sends; /* what goes into each item of the send buffer */
    int64_t send_count, receive_count;
    int32_t
        *slots; /* for each ghost, its item in the receive buffer; -1 if its parity is left out */
} dwf_halo;

/* Plans for the ghosts of that global parity. Not collective. A zeroed or failed halo can be
 * destroyed. */
dwf_status dwf_halo_create(dwf_halo *halo, const dwf_geometry *geometry, const dwf_ghost *ghosts,
                           int64_t ghost_count, dwf_parity parity);
void dwf_halo_destroy(dwf_halo *halo);

#endif
