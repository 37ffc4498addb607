/* A stencil's plan: the ghosts of each input, the runs of sites, and the rounds of messages. */
#ifndef DWF_STENCIL_PLAN_H
#define DWF_STENCIL_PLAN_H

#include "lattice/halo.h"
#include "lattice/lattice.h"
#include "stencil/field.h"

#include "dwf/stencil.h"

/* The sites of other ranks that some of an input's offsets reach. */
typedef struct dwf_ghost_set {
    /* Sorted. A key is the lexicographic number of local coordinates in the global extents. */
    int64_t *keys;
    int64_t key_count;
    dwf_halo halo;
    char *values; /* in the order of the halo's slots */
} dwf_ghost_set;

typedef struct dwf_plan_input {
    size_t site_bytes;
    int first_read;
    /* On one parity, even and odd offsets reach different sites, and have a set each. */
    dwf_ghost_set ghosts[2];
    /* Whose values the ghosts hold. */
    dwf_field *sent_field;
    uint64_t sent_version;
} dwf_plan_input;

/* One offset of one input. */
typedef struct dwf_read {
    int offset[4]; /* from 0 up to the global extent */
    int input;
    bool is_other_parity; /* only if the plan runs on one; it picks the ghost set */
} dwf_read;

/* Sites along x, over which each read advances evenly through the field or through its ghosts. */
typedef struct dwf_planned_run {
    int32_t site, count;
    int x[4]; /* global */
} dwf_planned_run;

typedef struct dwf_run_list {
    dwf_planned_run *runs;
    int32_t *places; /* [run][read]: the first local site that is read, or -1 - its ghost slot */
    int64_t *slice_starts;
    int64_t count;
} dwf_run_list;

typedef struct dwf_round dwf_round;

struct dwf_stencil {
    dwf_lattice *lattice;
    dwf_stencil_kernel kernel;
    bool runs_user_code;
    dwf_parity parity;
    int step; /* in x, between the sites of a run */
    int input_count, output_count, read_count, sum_count;
    dwf_plan_input inputs[DWF_MAX_STENCIL_FIELDS];
    dwf_read *reads;
    dwf_run_list bulk, boundary; /* without ghosts, and with */
    dwf_stencil_peer *peers;
    int peer_count;
    dwf_round *rounds; /* one for each set of inputs that has changed so far */
    dwf_sum *sums;
};

/* For the library's kernels, which run in the library's floating-point mode. */
dwf_status dwf_stencil_create_own(dwf_stencil **stencil, dwf_lattice *lattice,
                                  const dwf_stencil_params *params);

/* The steps of planning, in order. None is collective. */
dwf_status dwf_plan_ghosts(dwf_stencil *stencil);
dwf_status dwf_plan_runs(dwf_stencil *stencil);
dwf_status dwf_plan_peers(dwf_stencil *stencil);

void dwf_ghost_set_destroy(dwf_ghost_set *set);
void dwf_run_list_destroy(dwf_run_list *list);

/* Where `read` of local coordinates `x` is found, as in dwf_run_list's places. */
int32_t dwf_read_place(const dwf_stencil *stencil, const dwf_read *read, const int x[4]);

#endif
