#include "dirac/temporal.h"

#include <float.h>

#include "core/memory.h"
#include "core/status.h"
#include "dirac/legs.h"
#include "lattice/su3.h"

enum { BACK_IN_TIME = 1 };

/* For an element of a link: a few roundings, or half of 16 bits' step. */
static const double most_deviation[DWF_PRECISIONS] = {
    [DWF_DOUBLE] = 16 * DBL_EPSILON, [DWF_SINGLE] = 2 * FLT_EPSILON, [DWF_FIXED] = 2e-5};

typedef struct slice {
    const dwf_legs *legs; /* by parity */
    dwf_link *rotation;
    int t;
} slice;

/* One step of Newton's iteration towards the nearest unitary matrix, so that G's errors do not add
 * up along t. Returns the square of the most that an element moved. */
static double make_unitary(dwf_link *g)
{
    const dwf_link square = dwf_link_product(g, DWF_PLAIN, g, DWF_ADJOINT);
    const dwf_link cube = dwf_link_product(&square, DWF_PLAIN, g, DWF_PLAIN);
    double most = 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            const dwf_pair move = 0.5 * (dwf_pair_of(g->u[i][j]) - dwf_pair_of(cube.u[i][j]));
            const double moved = dwf_modulus2(dwf_complex_of(move));
            g->u[i][j] = dwf_complex_of(dwf_pair_of(g->u[i][j]) + move);
            most = moved > most ? moved : most;
        }
    /* The step leaves a matrix of lower rank as it is. */
    return fabs(square.u[0][0].re + square.u[1][1].re + square.u[2][2].re - 3) < 0.5 ? most
                                                                                     : INFINITY;
}

/* The sums count the sites that each precision cannot take. */
static void rotate_sites(const void *context, int64_t begin, int64_t end, dwf_sum *misfits)
{
    const slice *self = context;
    const dwf_lattice *lattice = self->legs->gauge->lattice;
    const dwf_geometry *geometry = &lattice->geometry;
    const int64_t first = self->t * (geometry->local_sites / geometry->local[3]);
    for (int64_t site = first + begin; site < first + end; site++) {
        int x[4];
        dwf_site_coords(geometry->local, site, x);
        const int parity = dwf_site_parity(geometry, x);
        const int32_t slot = lattice->walks[parity].slot_of[site / 2];
        dwf_link room, *g = &self->rotation[parity * lattice->walks[parity].sites + slot];
        *g = geometry->origin[3] + self->t == 0
                 ? (dwf_link){.u = {[0][0] = {1, 0}, [1][1] = {1, 0}, [2][2] = {1, 0}}}
                 : *dwf_legs_far_end(&self->legs[parity], slot, BACK_IN_TIME, &room);
        const double moved = make_unitary(g);
        for (int precision = 0; precision < DWF_PRECISIONS; precision++)
            if (moved > most_deviation[precision] * most_deviation[precision])
                dwf_sum_add(&misfits[precision], 1);
    }
}

/* The ranks along t take turns, so that G has the same bits on any grid. */
static dwf_status find_rotation(dwf_link *rotation, const dwf_gauge *gauge, dwf_sum *misfits)
{
    const dwf_lattice *lattice = gauge->lattice;
    const dwf_geometry *geometry = &lattice->geometry;
    dwf_legs legs[2] = {{gauge, rotation, DWF_EVEN, NULL}, {gauge, rotation, DWF_ODD, NULL}};
    for (int turn = 0; turn < geometry->ranks[3]; turn++) {
        for (int parity = 0; parity < 2 && turn > 0; parity++)
            DWF_TRY(dwf_legs_visit(&legs[parity], NULL));
        for (int t = 0; t < geometry->local[3] && turn == geometry->coords[3]; t++) {
            const dwf_job job = {
                .context = &(slice){legs, rotation, t},
                .bulk = {rotate_sites, {.end = geometry->local_sites / geometry->local[3]}},
                .sums = misfits,
                .sum_count = DWF_PRECISIONS};
            dwf_team_run(&lattice->team, &job, NULL);
        }
    }
    return dwf_sum_over_ranks(lattice->comm, misfits, DWF_PRECISIONS);
}

dwf_status dwf_temporal_gauge_refresh(dwf_temporal_gauge *temporal, const dwf_gauge *gauge)
{
    const dwf_lattice *lattice = gauge->lattice;
    if (temporal->version == gauge->version)
        return DWF_OK;
    if (!temporal->rotation)
        temporal->rotation = dwf_allocate_zeroed(lattice->geometry.local_sites, sizeof(dwf_link),
                                                 "a gauge rotation");
    DWF_TRY(dwf_comm_agree(lattice->comm, dwf_allocated(temporal->rotation)));
    dwf_sum misfits[DWF_PRECISIONS] = {0};
    DWF_TRY(find_rotation(temporal->rotation, gauge, misfits));
    for (int precision = 0; precision < DWF_PRECISIONS; precision++)
        temporal->suits[precision] = dwf_sum_value(&misfits[precision]) == 0;
    temporal->version = gauge->version;
    return DWF_OK;
}
