/* The global lattice, the grid of ranks, and this rank's block of sites. */
#ifndef DWF_LATTICE_GEOMETRY_H
#define DWF_LATTICE_GEOMETRY_H

#include "comm/transport.h"
#include "dwf/lattice.h"

typedef struct dwf_geometry {
    int dims[4], local[4], origin[4];
    int ranks[4], coords[4];
    int64_t sites, local_sites;
    int *rank_at; /* the rank at each place of the grid, x fastest */
} dwf_geometry;

/* Collective. A zeroed or failed geometry can be destroyed. */
dwf_status dwf_geometry_create(dwf_geometry *geometry, const dwf_lattice_params *params);
void dwf_geometry_destroy(dwf_geometry *geometry);

/* The lexicographic number, x fastest, of `x` in a block of these extents; and back. */
static inline int64_t dwf_site_number(const int extents[4], const int x[4])
{
    return x[0] + extents[0] * (x[1] + extents[1] * (x[2] + (int64_t)extents[2] * x[3]));
}

static inline void dwf_site_coords(const int extents[4], int64_t number, int x[4])
{
    for (int mu = 0; mu < 4; number /= extents[mu++])
        x[mu] = (int)(number % extents[mu]);
}

/* x modulo extent, from 0 up, for any sign of x. */
static inline int dwf_wrap(int x, int extent)
{
    const int remainder = x % extent;
    return remainder < 0 ? remainder + extent : remainder;
}

/* The global parity at local coordinates `x`, which may lie outside the block. */
static inline int dwf_site_parity(const dwf_geometry *geometry, const int x[4])
{
    const int *origin = geometry->origin;
    return (x[0] + x[1] + x[2] + x[3] + origin[0] + origin[1] + origin[2] + origin[3]) & 1;
}

/* The rank that holds local coordinates `x`, which may lie anywhere outside the block. `number`
 * gets the site's lexicographic number in that rank's block. */
int dwf_site_owner(const dwf_geometry *geometry, const int x[4], int64_t *number);

#endif
