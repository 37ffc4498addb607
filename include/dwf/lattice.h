/* A 4D lattice, its division among ranks, and how kernels run on it. */
#ifndef DWF_LATTICE_H
#define DWF_LATTICE_H

#include "dwf/comm.h"

typedef struct dwf_lattice dwf_lattice;

/* Of the choices below, only the instruction set can change the bits of a result. */
typedef enum dwf_isa { DWF_ISA_DEFAULT, DWF_ISA_PORTABLE, DWF_ISA_AVX2, DWF_ISA_AVX512 } dwf_isa;

typedef enum dwf_schedule {
    DWF_SCHEDULE_DEFAULT,
    DWF_SCHEDULE_OUTER,     /* a parallel loop over t */
    DWF_SCHEDULE_COLLAPSED, /* one flattened parallel loop */
    DWF_SCHEDULE_EXPLICIT   /* each thread computes its own range */
} dwf_schedule;

typedef enum dwf_order {
    DWF_ORDER_DEFAULT,
    DWF_ORDER_LEXICOGRAPHIC,
    DWF_ORDER_TILED, /* blocks of whole x rows, each walked through t */
    DWF_ORDER_ZCURVE
} dwf_order;

/* What the master thread does while a hop's faces travel. */
typedef enum dwf_overlap {
    DWF_OVERLAP_DEFAULT,
    DWF_OVERLAP_JOINED,    /* its share of the bulk, polling in between */
    DWF_OVERLAP_DEDICATED, /* it polls, and leaves the bulk to the others if there are any */
    DWF_OVERLAP_NONE       /* it waits, and so do all threads */
} dwf_overlap;

typedef enum dwf_switch { DWF_SWITCH_DEFAULT, DWF_SWITCH_ON, DWF_SWITCH_OFF } dwf_switch;

typedef struct dwf_lattice_params {
    int dims[4]; /* global extents in x, y, z, t: even, from 2 to DWF_MAX_EXTENT */
    dwf_comm *comm;
    /* Ranks along each axis. A zero takes the host's topology where `comm` has one, and is
     * otherwise chosen for the least surface. The local x extent must come out even. */
    int ranks[4];
    /* This rank's four coordinates in that grid. NULL takes them from the host's topology, or
     * else counts ranks with x fastest. */
    const int *rank_coords;
    int threads; /* 0: omp_get_max_threads() at the time of each call */
    int ls;      /* the Ls that will be used most. Optional: it only tunes the site order. */
    dwf_isa isa;
    dwf_schedule schedule;
    dwf_order order;
    dwf_overlap overlap;
    dwf_switch prefetch;
    dwf_switch streaming; /* by default, on for fields that are better kept out of the caches */
    uint64_t reserved[8];
} dwf_lattice_params;

/* What a lattice came to be. Only `streaming` can still be a default: it depends on the field. */
typedef struct dwf_lattice_info {
    int dims[4], local_dims[4];
    int origin[4]; /* global coordinates of this rank's first site */
    int ranks[4], rank_coords[4];
    int64_t sites, local_sites;
    dwf_comm *comm; /* borrowed */
    int threads;    /* of a call made now */
    dwf_isa isa;
    dwf_schedule schedule;
    dwf_order order;
    dwf_overlap overlap;
    dwf_switch prefetch, streaming;
    uint64_t reserved[8];
} dwf_lattice_info;

/* This rank's work since the lattice was made or its counters were reset. The four times divide
 * up the master thread's time in hops, with all that is fused to them. */
typedef struct dwf_counters {
    double pack_seconds, bulk_seconds, wait_seconds, boundary_seconds;
    int64_t hops;         /* from one parity to the other */
    int64_t flops;        /* 1320 per 5D site that a hop writes, and nothing else */
    int64_t memory_bytes; /* of fermions and links, if a sweep reads or writes each just once */
    int64_t sent_bytes, sent_messages;
    uint64_t reserved[8];
} dwf_counters;

/* Allocates nothing that grows with the volume: the first field does. */
DWF_API dwf_status dwf_lattice_create(dwf_lattice **lattice, const dwf_lattice_params *params);
DWF_API void dwf_lattice_destroy(dwf_lattice *lattice);

DWF_API dwf_lattice_info dwf_lattice_describe(const dwf_lattice *lattice);
DWF_API dwf_counters dwf_lattice_counters(const dwf_lattice *lattice);
DWF_API void dwf_lattice_reset_counters(dwf_lattice *lattice);

/* Whether this build has the instruction set, and this processor runs it. */
DWF_API bool dwf_isa_available(dwf_isa isa);

#endif
