/* The lattice: its geometry, and the choices that all its fields share. */
#ifndef DWF_LATTICE_LATTICE_H
#define DWF_LATTICE_LATTICE_H

#include <pthread.h>

#include "core/caches.h"
#include "lattice/geometry.h"
#include "threading/team.h"

/* Tables number a rank's sites, and its halo, in 32 bits. */
#define DWF_MAX_LOCAL_SITES (INT64_C(1) << 28)

struct dwf_lattice {
    atomic_int references;
    dwf_comm *comm;
    dwf_geometry geometry;
    dwf_team team;
    dwf_caches caches;
    dwf_isa isa;
    dwf_order order;
    int tile[2]; /* extents in y and z, for DWF_ORDER_TILED */
    bool prefetches;
    dwf_switch streaming;

    pthread_mutex_t lock;   /* for what follows */
    struct dwf_walk *walks; /* one for each parity; made with the first fermion field */
    dwf_counters counters;
};

dwf_lattice *dwf_lattice_retain(dwf_lattice *lattice);

/* Refuses a block of more than DWF_MAX_LOCAL_SITES. */
dwf_status dwf_lattice_check_size(const dwf_lattice *lattice);

/* Adds to the lattice's counters. Any thread may call it. */
void dwf_lattice_count(dwf_lattice *lattice, const dwf_counters *more);

#endif
