#include "lattice/walk.h"

#include "core/memory.h"
#include "core/status.h"
#include "lattice/forecast.h"
#include "lattice/order.h"

typedef struct dwf_cached_exchange {
    dwf_exchange exchange;
    struct dwf_cached_exchange *next;
} dwf_cached_exchange;

/* The ghosts of a split axis are its two faces, leg by leg, each in lexicographic order. */
static int64_t face_sites(const dwf_geometry *geometry, int leg)
{
    const int mu = dwf_leg_axis(leg);
    return geometry->ranks[mu] > 1 ? geometry->local_sites / geometry->local[mu] : 0;
}

static int64_t first_ghost(const dwf_geometry *geometry, int leg)
{
    int64_t count = 0;
    for (int earlier = 0; earlier < leg; earlier++)
        count += face_sites(geometry, earlier);
    return count;
}

static void face_extents(const dwf_geometry *geometry, int leg, int extents[4])
{
    for (int mu = 0; mu < 4; mu++)
        extents[mu] = mu == dwf_leg_axis(leg) ? 1 : geometry->local[mu];
}

static dwf_status plan_halo(dwf_walk *walk, const dwf_geometry *geometry, int parity,
                            const dwf_walk *other)
{
    const int64_t count = first_ghost(geometry, DWF_LEGS);
    dwf_ghost *ghosts = dwf_allocate(count, sizeof *ghosts, "the list of face sites");
    DWF_TRY(dwf_allocated(ghosts));
    dwf_ghost *ghost = ghosts;
    for (int leg = 0; leg < DWF_LEGS; leg++) {
        const int mu = dwf_leg_axis(leg);
        int extents[4];
        face_extents(geometry, leg, extents);
        for (int64_t i = 0; i < face_sites(geometry, leg); i++, ghost++) {
            dwf_site_coords(extents, i, ghost->x);
            ghost->x[mu] = dwf_leg_is_forward(leg) ? geometry->local[mu] : -1;
            ghost->tag = leg;
        }
    }
    const dwf_status status = dwf_halo_create(&walk->halo, geometry, ghosts, count, !parity);
    dwf_free(ghosts);
    for (int64_t i = 0; status == DWF_OK && i < walk->halo.send_count; i++)
        walk->halo.sends[i].site = other->slot_of[walk->halo.sends[i].site / 2];
    return status;
}

/* Sites are sorted into bulk and boundary; and, for the loop over t, each of those by time. */
static int group_of_pair(const dwf_lattice *lattice, int32_t pair, int parity, int32_t *site)
{
    const dwf_geometry *geometry = &lattice->geometry;
    int x[4];
    dwf_site_coords(geometry->local, 2 * (int64_t)pair, x);
    x[0] += dwf_site_parity(geometry, x) != parity;
    *site = 2 * pair + x[0] % 2;
    bool on_face = false;
    for (int mu = 0; mu < 4; mu++)
        on_face |= geometry->ranks[mu] > 1 && (x[mu] == 0 || x[mu] == geometry->local[mu] - 1);
    return on_face * geometry->local[3] + (lattice->team.schedule == DWF_SCHEDULE_OUTER ? x[3] : 0);
}

static dwf_status assign_slots(dwf_walk *walk, const dwf_lattice *lattice, int parity,
                               const int32_t *pairs)
{
    const int slices = lattice->geometry.local[3], groups = 2 * slices;
    const int64_t sites = walk->sites = lattice->geometry.local_sites / 2;
    int64_t *starts = walk->slice_starts =
        dwf_allocate_zeroed(groups + 2, sizeof *starts, "a walk table");
    walk->site_at = dwf_allocate(sites, sizeof *walk->site_at, "a walk table");
    walk->slot_of = dwf_allocate(sites, sizeof *walk->slot_of, "a walk table");
    walk->steps = dwf_allocate(sites, sizeof *walk->steps, "a walk table");
    walk->wraps_before = dwf_allocate(sites + 1, sizeof *walk->wraps_before, "a walk table");
    if (!starts || !walk->wraps_before || !walk->site_at || !walk->slot_of || !walk->steps)
        return DWF_ERROR_MEMORY;

    /* A stable counting sort, which leaves each group's start in `starts`. */
    int32_t site = 0;
    for (int64_t i = 0; i < sites; i++)
        starts[group_of_pair(lattice, pairs[i], parity, &site) + 2]++;
    for (int group = 0; group < groups; group++)
        starts[group + 2] += starts[group + 1];
    for (int64_t i = 0; i < sites; i++) {
        const int64_t slot = starts[group_of_pair(lattice, pairs[i], parity, &site) + 1]++;
        walk->site_at[slot] = site;
        walk->slot_of[pairs[i]] = (int32_t)slot;
    }
    walk->bulk = (dwf_range){0, starts[slices], starts, slices};
    walk->boundary = (dwf_range){starts[slices], sites, starts + slices, slices};
    return DWF_OK;
}

typedef struct neighbourhood {
    const dwf_geometry *geometry;
    const dwf_walk *walk, *other;
} neighbourhood;

static int32_t find_neighbour(const neighbourhood *self, const int x[4], int leg)
{
    const dwf_geometry *geometry = self->geometry;
    const int mu = dwf_leg_axis(leg), extent = geometry->local[mu];
    int y[4] = {x[0], x[1], x[2], x[3]};
    y[mu] += dwf_leg_is_forward(leg) ? 1 : -1;
    if (y[mu] < 0 || y[mu] == extent) {
        if (geometry->ranks[mu] > 1) {
            int extents[4];
            face_extents(geometry, leg, extents);
            y[mu] = 0;
            return ~self->walk->halo
                        .slots[first_ghost(geometry, leg) + dwf_site_number(extents, y)];
        }
        y[mu] = dwf_wrap(y[mu], extent);
    }
    return self->other->slot_of[dwf_site_number(geometry->local, y) / 2];
}

static void find_neighbours(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const neighbourhood *self = context;
    for (int64_t slot = begin; slot < end; slot++) {
        int x[4];
        dwf_site_coords(self->geometry->local, self->walk->site_at[slot], x);
        for (int leg = 0; leg < DWF_LEGS; leg++)
            self->walk->steps[slot].neighbour[leg] = find_neighbour(self, x, leg);
    }
}

static void count_wraps(dwf_walk *walk, const dwf_geometry *geometry)
{
    const int64_t slice_sites = geometry->local_sites / geometry->local[3];
    walk->wraps_before[0] = 0;
    for (int64_t slot = 0; slot < walk->sites; slot++) {
        const int64_t t = geometry->origin[3] + walk->site_at[slot] / slice_sites;
        walk->wraps_before[slot + 1] =
            walk->wraps_before[slot] + (t == 0 || t == geometry->dims[3] - 1);
    }
}

static dwf_status plan_walks(dwf_walk walks[2], const dwf_lattice *lattice, int32_t *scratch)
{
    dwf_order_list(lattice, scratch);
    for (int parity = 0; parity < 2; parity++)
        DWF_TRY(assign_slots(&walks[parity], lattice, parity, scratch));
    for (int parity = 0; parity < 2; parity++) {
        const neighbourhood context = {&lattice->geometry, &walks[parity], &walks[!parity]};
        DWF_TRY(plan_halo(&walks[parity], &lattice->geometry, parity, context.other));
        dwf_walk_for(lattice, &walks[parity], find_neighbours, &context);
        count_wraps(&walks[parity], &lattice->geometry);
    }
    return DWF_OK;
}

static dwf_status make_walks(dwf_lattice *lattice)
{
    DWF_TRY(dwf_lattice_check_size(lattice));
    dwf_walk *walks = dwf_allocate_zeroed(2, sizeof *walks, "a walk table");
    int32_t *scratch =
        dwf_allocate(lattice->geometry.local_sites / 2, sizeof *scratch, "a walk table");
    const dwf_status status =
        walks && scratch ? plan_walks(walks, lattice, scratch) : DWF_ERROR_MEMORY;
    dwf_free(scratch);
    if (status == DWF_OK)
        lattice->walks = walks;
    else
        dwf_walks_destroy(walks);
    return status;
}

dwf_status dwf_walks_require(dwf_lattice *lattice)
{
    pthread_mutex_lock(&lattice->lock);
    const dwf_status status = lattice->walks ? DWF_OK : make_walks(lattice);
    pthread_mutex_unlock(&lattice->lock);
    return status;
}

void dwf_walks_destroy(dwf_walk *walks)
{
    for (int parity = 0; walks && parity < 2; parity++) {
        dwf_walk *walk = &walks[parity];
        while (walk->exchanges) {
            dwf_cached_exchange *cached = walk->exchanges;
            walk->exchanges = cached->next;
            dwf_exchange_destroy(&cached->exchange);
            dwf_free(cached);
        }
        dwf_forecasts_destroy(walk);
        dwf_halo_destroy(&walk->halo);
        dwf_free(walk->slice_starts);
        dwf_free(walk->site_at);
        dwf_free(walk->slot_of);
        dwf_free(walk->steps);
        dwf_free(walk->wraps_before);
    }
    dwf_free(walks);
}

int64_t dwf_walks_exchange_bytes(const dwf_lattice *lattice, int64_t item_bytes)
{
    return 2 * first_ghost(&lattice->geometry, DWF_LEGS) * item_bytes;
}

dwf_status dwf_walk_exchange(dwf_lattice *lattice, int parity, int64_t item_bytes,
                             dwf_exchange **exchange)
{
    *exchange = NULL;
    if (dwf_comm_size(lattice->comm) == 1)
        return DWF_OK;
    dwf_walk *walk = &lattice->walks[parity];
    dwf_cached_exchange *cached = walk->exchanges;
    while (cached && cached->exchange.item_bytes != item_bytes)
        cached = cached->next;
    if (!cached) {
        cached = dwf_allocate_zeroed(1, sizeof *cached, "a halo exchange");
        if (!cached)
            return dwf_comm_agree(lattice->comm, DWF_ERROR_MEMORY);
        const dwf_status status = dwf_comm_agree(
            lattice->comm, dwf_exchange_create(&cached->exchange, lattice->comm, walk->halo.peers,
                                               walk->halo.peer_count, item_bytes));
        if (status != DWF_OK) {
            dwf_exchange_destroy(&cached->exchange);
            dwf_free(cached);
            return status;
        }
        cached->next = walk->exchanges;
        walk->exchanges = cached;
    }
    *exchange = &cached->exchange;
    return DWF_OK;
}

void dwf_walk_for(const dwf_lattice *lattice, const dwf_walk *walk, dwf_work work,
                  const void *context)
{
    const dwf_job job = {
        .context = context, .bulk = {work, walk->bulk}, .boundary = {work, walk->boundary}};
    dwf_team_run(&lattice->team, &job, NULL);
}
