/* Where a host keeps each slice of each site, worked out once from a dwf_layout. */
#ifndef DWF_LATTICE_HOST_H
#define DWF_LATTICE_HOST_H

#include "dwf/layout.h"
#include "lattice/lattice.h"

typedef struct dwf_host {
    char *slices[DWF_MAX_LS]; /* of the host's first site */
    int64_t site_bytes;       /* from one site to the next */
    const int64_t *site_table;
    int64_t first_site[2]; /* of each parity */
    bool is_halved;        /* sites stand at n / 2 */
    dwf_precision precision;
    bool transposed;
} dwf_host;

/* For a field of that parity, with `slices` slices of `reals` reals. Not collective. */
dwf_status dwf_host_resolve(dwf_host *host, const dwf_layout *layout, const void *data,
                            const dwf_geometry *geometry, dwf_parity parity, int slices, int reals);

/* The bytes from the host's first site to the local lexicographic site `number`. */
static inline int64_t dwf_host_offset(const dwf_host *host, int64_t number, int parity)
{
    const int64_t place = host->site_table ? host->site_table[number] : number >> host->is_halved;
    return (host->first_site[parity] + place) * host->site_bytes;
}

/* Calls `visit` for each local site of that parity, with its number and global coordinates. */
typedef void (*dwf_visit)(const void *context, int64_t number, const int x[4]);
dwf_status dwf_visit_sites(const dwf_lattice *lattice, dwf_parity parity, dwf_calling calling,
                           dwf_visit visit, const void *context);

#endif
