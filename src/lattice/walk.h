/* The plan for the sites of one parity. Fields are stored in the order of the walk, so a site's
 * step is also its slot: first the bulk, whose neighbours are all on this rank, then the boundary.
 */
#ifndef DWF_LATTICE_WALK_H
#define DWF_LATTICE_WALK_H

#include "lattice/halo.h"
#include "lattice/lattice.h"
#include "simd/format.h"
#include "simd/step.h"

typedef struct dwf_walk {
    int64_t sites;
    dwf_range bulk, boundary;
    int32_t *site_at; /* each slot's local lexicographic number */
    int32_t *slot_of; /* the inverse, by half that number */
    dwf_step *steps;
    int32_t *wraps_before; /* the slots before each, and the end, that lie on the first or last t */
    /* Of the other parity. Its sends hold slots, and their tags are the receiver's legs. */
    dwf_halo halo;

    int64_t *slice_starts;
    struct dwf_cached_exchange *exchanges;
    struct dwf_cached_forecast *forecasts;
} dwf_walk;

/* Where the links of that slot begin, or, for `sites`, where all end. */
static inline int64_t dwf_walk_links_offset(const dwf_walk *walk, const dwf_format *format,
                                            bool is_temporal, int64_t slot)
{
    const int64_t without_time = is_temporal ? slot - walk->wraps_before[slot] : 0;
    return slot * format->links_bytes - without_time * dwf_time_links_bytes(format);
}

/* Makes the lattice's walks if it has none yet. Not collective. */
dwf_status dwf_walks_require(dwf_lattice *lattice);
void dwf_walks_destroy(dwf_walk *walks);

/* What the buffers of both walks' exchanges take, for items of that size. */
int64_t dwf_walks_exchange_bytes(const dwf_lattice *lattice, int64_t item_bytes);

/* The exchange of that walk's halo for items of that size, which is made once and kept; NULL if the
 * lattice is not split. Collective. */
dwf_status dwf_walk_exchange(dwf_lattice *lattice, int parity, int64_t item_bytes,
                             dwf_exchange **exchange);

/* Runs `work` over the slots, each on the thread that a sweep would give it to. */
void dwf_walk_for(const dwf_lattice *lattice, const dwf_walk *walk, dwf_work work,
                  const void *context);

#endif
