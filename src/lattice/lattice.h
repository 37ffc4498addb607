/* The lattice: its geometry, and the choices that all its fields share. */
#ifndef DWF_LATTICE_LATTICE_H
#define DWF_LATTICE_LATTICE_H

#include <pthread.h>

#include "lattice/geometry.h"
#include "threading/team.h"

/* Tables number a rank's sites, and its halo, in 32 bits. */
#define DWF_MAX_LOCAL_SITES (INT64_C(1) << 28)

struct dwf_lattice {
    atomic_int references;
    dwf_comm *comm;
    dwf_geometry geometry;
    dwf_team team;
};

dwf_lattice *dwf_lattice_retain(dwf_lattice *lattice);

/* Adds to the lattice's counters. Any thread may call it. */
void dwf_lattice_count(dwf_lattice *lattice, const dwf_counters *more);

#endif
