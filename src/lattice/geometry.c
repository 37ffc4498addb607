#include "lattice/geometry.h"

#include <inttypes.h>
#include <string.h>

#include "core/memory.h"
#include "core/status.h"

#define FOUR "%dx%dx%dx%d"
#define EACH(v) (v)[0], (v)[1], (v)[2], (v)[3]

static const char axis_names[] = "xyzt";

static int64_t product(const int v[4])
{
    return (int64_t)v[0] * v[1] * v[2] * v[3];
}

static dwf_status check_extents(const int dims[4], const int ranks[4])
{
    for (int mu = 0; mu < 4; mu++) {
        const char axis = axis_names[mu];
        DWF_REQUIRE(dims[mu] >= 2 && dims[mu] <= DWF_MAX_EXTENT,
                    "the %c extent is %d, but must be from 2 to %d", axis, dims[mu],
                    DWF_MAX_EXTENT);
        DWF_REQUIRE(dims[mu] % 2 == 0, "the %c extent is %d, which is odd, but must be even", axis,
                    dims[mu]);
        DWF_REQUIRE(ranks[mu] >= 0, "the number of ranks along %c is %d", axis, ranks[mu]);
        if (ranks[mu] > 0)
            DWF_REQUIRE(dims[mu] % ranks[mu] == 0, "%d ranks along %c do not divide its extent %d",
                        ranks[mu], axis, dims[mu]);
    }
    if (ranks[0] > 0)
        DWF_REQUIRE(dims[0] / ranks[0] % 2 == 0,
                    "%d ranks along x split its extent %d into %d, but the local x extent must "
                    "be even",
                    ranks[0], dims[0], dims[0] / ranks[0]);
    return DWF_OK;
}

/* In proportion to a rank's face sites. */
static double surface(const int dims[4], const int ranks[4])
{
    double sum = 0;
    for (int mu = 0; mu < 4; mu++)
        sum += ranks[mu] > 1 ? (double)ranks[mu] / dims[mu] : 0;
    return sum;
}

static bool may_split(const int dims[4], const int wanted[4], int mu, int count)
{
    return wanted[mu] ? count == wanted[mu] : (mu == 0 ? dims[0] / 2 : dims[mu]) % count == 0;
}

/* Fills the zeros of `ranks`. Among equals the slower axes are split: their faces are contiguous.
 */
static bool choose_ranks(const int dims[4], int size, int ranks[4])
{
    const int wanted[4] = {EACH(ranks)};
    bool found = false;
    for (int x = 1; x <= dims[0] && x <= size; x++)
        for (int y = 1; size % x == 0 && y <= dims[1] && y <= size / x; y++)
            for (int z = 1; size / x % y == 0 && z <= dims[2] && z <= size / x / y; z++) {
                const int grid[4] = {x, y, z, size / x / y / z};
                bool fits = product(grid) == size;
                for (int mu = 0; mu < 4; mu++)
                    fits = fits && may_split(dims, wanted, mu, grid[mu]);
                if (fits && (!found || surface(dims, grid) < surface(dims, ranks) * (1 - 1e-9))) {
                    memcpy(ranks, grid, sizeof grid);
                    found = true;
                }
            }
    return found;
}

static dwf_status settle_ranks(dwf_geometry *geometry, const dwf_lattice_params *params)
{
    const dwf_comm *comm = params->comm;
    const int size = dwf_comm_size(comm);
    int *ranks = geometry->ranks;
    for (int mu = 0; mu < 4; mu++)
        ranks[mu] = params->ranks[mu] == 0 && comm ? comm->grid[mu] : params->ranks[mu];
    if (ranks[0] > 0 && ranks[1] > 0 && ranks[2] > 0 && ranks[3] > 0) {
        const double count = (double)ranks[0] * ranks[1] * ranks[2] * ranks[3];
        DWF_REQUIRE(count == size, "the rank grid " FOUR " needs %.0f ranks, but there are %d",
                    EACH(ranks), count, size);
    }
    DWF_TRY(check_extents(params->dims, ranks));
    DWF_REQUIRE(choose_ranks(params->dims, size, ranks),
                "no grid of %d ranks%s divides the lattice " FOUR " with an even local x extent",
                size, ranks[0] + ranks[1] + ranks[2] + ranks[3] ? " with the axes asked for" : "",
                EACH(params->dims));
    return DWF_OK;
}

static dwf_status place_this_rank(dwf_geometry *geometry, const dwf_lattice_params *params)
{
    const dwf_comm *comm = params->comm;
    DWF_TRY(settle_ranks(geometry, params));
    if (params->rank_coords)
        memcpy(geometry->coords, params->rank_coords, sizeof geometry->coords);
    else if (comm && memcmp(comm->grid, geometry->ranks, sizeof comm->grid) == 0)
        memcpy(geometry->coords, comm->coords, sizeof geometry->coords);
    else
        dwf_site_coords(geometry->ranks, dwf_comm_rank(comm), geometry->coords);

    for (int mu = 0; mu < 4; mu++) {
        DWF_REQUIRE(geometry->coords[mu] >= 0 && geometry->coords[mu] < geometry->ranks[mu],
                    "the rank coordinates %d,%d,%d,%d lie outside the rank grid " FOUR,
                    EACH(geometry->coords), EACH(geometry->ranks));
        geometry->dims[mu] = params->dims[mu];
        geometry->local[mu] = params->dims[mu] / geometry->ranks[mu];
        geometry->origin[mu] = geometry->coords[mu] * geometry->local[mu];
    }
    geometry->sites = product(geometry->dims);
    geometry->local_sites = product(geometry->local);
    geometry->rank_at = dwf_allocate_zeroed(dwf_comm_size(comm), sizeof(int), "the rank grid");
    return dwf_allocated(geometry->rank_at);
}

static dwf_status check_same_on_all_ranks(const dwf_geometry *geometry, dwf_comm *comm)
{
    int first[2][4] = {{EACH(geometry->dims)}, {EACH(geometry->ranks)}};
    DWF_TRY(dwf_comm_broadcast(comm, first, sizeof first, 0));
    DWF_REQUIRE(memcmp(first[0], geometry->dims, sizeof *first) == 0 &&
                    memcmp(first[1], geometry->ranks, sizeof *first) == 0,
                "the lattice " FOUR " on the grid " FOUR " differs from rank 0's, " FOUR
                " on " FOUR,
                EACH(geometry->dims), EACH(geometry->ranks), EACH(first[0]), EACH(first[1]));
    return DWF_OK;
}

/* Gathers each rank's place, and inverts that permutation where it lies, cycle by cycle. */
static dwf_status find_all_ranks(dwf_geometry *geometry, dwf_comm *comm)
{
    int *table = geometry->rank_at;
    const int size = dwf_comm_size(comm);
    const int mine = (int)dwf_site_number(geometry->ranks, geometry->coords);
    DWF_TRY(dwf_comm_gather(comm, table, &mine, sizeof mine));
    for (int first = 0; first < size; first++) {
        int rank = first, place = table[first];
        for (bool closed = place < 0; !closed;) {
            const int next = table[place];
            DWF_REQUIRE(next >= 0, "two ranks have the same coordinates in the rank grid " FOUR,
                        EACH(geometry->ranks));
            table[place] = ~rank;
            closed = place == first;
            rank = place;
            place = next;
        }
    }
    for (int place = 0; place < size; place++)
        table[place] = ~table[place];
    return DWF_OK;
}

dwf_status dwf_geometry_create(dwf_geometry *geometry, const dwf_lattice_params *params)
{
    *geometry = (dwf_geometry){0};
    DWF_TRY(dwf_comm_agree(params->comm, place_this_rank(geometry, params)));
    DWF_TRY(dwf_comm_agree(params->comm, check_same_on_all_ranks(geometry, params->comm)));
    return find_all_ranks(geometry, params->comm);
}

void dwf_geometry_destroy(dwf_geometry *geometry)
{
    dwf_free(geometry->rank_at);
    geometry->rank_at = NULL;
}

int dwf_site_owner(const dwf_geometry *geometry, const int x[4], int64_t *number)
{
    int place[4], inside[4];
    for (int mu = 0; mu < 4; mu++) {
        const int global = dwf_wrap(geometry->origin[mu] + x[mu], geometry->dims[mu]);
        place[mu] = global / geometry->local[mu];
        inside[mu] = global % geometry->local[mu];
    }
    *number = dwf_site_number(geometry->local, inside);
    return geometry->rank_at[dwf_site_number(geometry->ranks, place)];
}
