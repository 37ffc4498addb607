/* Which sites of other ranks a stencil reads. */
#include <stdlib.h>

#include "core/memory.h"
#include "core/status.h"
#include "stencil/plan.h"

/* Sets `reached` to x plus the offset, around the lattice. Returns whether that is on this rank. */
static inline bool reach(const dwf_geometry *geometry, const dwf_read *read, const int x[4],
                         int reached[4])
{
    bool is_local = true;
    for (int mu = 0; mu < 4; mu++) {
        const int sum = x[mu] + read->offset[mu];
        reached[mu] = sum < geometry->dims[mu] ? sum : sum - geometry->dims[mu];
        is_local &= reached[mu] < geometry->local[mu];
    }
    return is_local;
}

static int compare_keys(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

int32_t dwf_read_place(const dwf_stencil *stencil, const dwf_read *read, const int x[4])
{
    const dwf_geometry *geometry = &stencil->lattice->geometry;
    int reached[4];
    if (reach(geometry, read, x, reached))
        return (int32_t)dwf_site_number(geometry->local, reached);

    const dwf_ghost_set *set = &stencil->inputs[read->input].ghosts[read->is_other_parity];
    const int64_t key = dwf_site_number(geometry->dims, reached);
    const int64_t *found = bsearch(&key, set->keys, set->key_count, sizeof key, compare_keys);
    return -1 - set->halo.slots[found - set->keys];
}

/* The sites from which `read` leaves this rank. */
static int64_t count_leaving(const dwf_geometry *geometry, const dwf_read *read)
{
    int64_t staying = 1;
    for (int mu = 0; mu < 4; mu++) {
        int along = 0;
        for (int x = 0; x < geometry->local[mu]; x++)
            along += (x + read->offset[mu]) % geometry->dims[mu] < geometry->local[mu];
        staying *= along;
    }
    return geometry->local_sites - staying;
}

static void drop_repeated_keys(dwf_ghost_set *set)
{
    qsort(set->keys, set->key_count, sizeof *set->keys, compare_keys);
    int64_t kept = 0;
    for (int64_t i = 0; i < set->key_count; i++)
        if (kept == 0 || set->keys[i] != set->keys[kept - 1])
            set->keys[kept++] = set->keys[i];
    set->key_count = kept;
}

/* Sites of both parities are walked, since the halo needs the same list on every rank. */
static void add_keys(dwf_ghost_set *set, const dwf_geometry *geometry, const dwf_read *read)
{
    const int *local = geometry->local;
    for (int64_t row = 0; row < geometry->local_sites; row += local[0]) {
        int x[4], reached[4];
        for (dwf_site_coords(local, row, x); x[0] < local[0]; x[0]++)
            if (!reach(geometry, read, x, reached))
                set->keys[set->key_count++] = dwf_site_number(geometry->dims, reached);
    }
}

static dwf_status find_keys(dwf_stencil *stencil, int input, bool is_other_parity)
{
    const dwf_geometry *geometry = &stencil->lattice->geometry;
    dwf_ghost_set *set = &stencil->inputs[input].ghosts[is_other_parity];
    int leaving[DWF_MAX_STENCIL_OFFSETS], leaving_count = 0;
    int64_t most = 0;
    for (int r = 0; r < stencil->read_count; r++) {
        const dwf_read *read = &stencil->reads[r];
        if (read->input != input || read->is_other_parity != is_other_parity)
            continue;
        const int64_t sites = count_leaving(geometry, read);
        most += sites;
        if (sites > 0)
            leaving[leaving_count++] = r;
    }
    if (most == 0)
        return DWF_OK;
    set->keys = dwf_allocate(most, sizeof *set->keys, "a stencil's ghost list");
    DWF_TRY(dwf_allocated(set->keys));
    for (int i = 0; i < leaving_count; i++)
        add_keys(set, geometry, &stencil->reads[leaving[i]]);
    drop_repeated_keys(set);
    return DWF_OK;
}

static dwf_status make_halo(dwf_ghost_set *set, const dwf_geometry *geometry, dwf_parity parity,
                            size_t site_bytes)
{
    if (set->key_count > INT32_MAX)
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED,
                        "a stencil's input reads %lld sites of other ranks; the limit is %d",
                        (long long)set->key_count, INT32_MAX);
    dwf_ghost *ghosts = dwf_allocate_zeroed(set->key_count, sizeof *ghosts, "a stencil's ghosts");
    DWF_TRY(dwf_allocated(ghosts));
    for (int64_t i = 0; i < set->key_count; i++)
        dwf_site_coords(geometry->dims, set->keys[i], ghosts[i].x);
    const dwf_status status = dwf_halo_create(&set->halo, geometry, ghosts, set->key_count, parity);
    dwf_free(ghosts);
    DWF_TRY(status);
    set->values = dwf_allocate(set->halo.receive_count, (int64_t)site_bytes, "a stencil's halo");
    return dwf_allocated(set->values);
}

dwf_status dwf_plan_ghosts(dwf_stencil *stencil)
{
    const dwf_parity parities[2] = {stencil->parity,
                                    stencil->parity == DWF_EVEN ? DWF_ODD : DWF_EVEN};
    for (int k = 0; k < stencil->input_count; k++)
        for (int other = 0; other < 2; other++) {
            dwf_plan_input *input = &stencil->inputs[k];
            DWF_TRY(find_keys(stencil, k, other));
            if (input->ghosts[other].key_count > 0)
                DWF_TRY(make_halo(&input->ghosts[other], &stencil->lattice->geometry,
                                  parities[other], input->site_bytes));
        }
    return DWF_OK;
}

void dwf_ghost_set_destroy(dwf_ghost_set *set)
{
    dwf_free(set->keys);
    dwf_halo_destroy(&set->halo);
    dwf_free(set->values);
}
