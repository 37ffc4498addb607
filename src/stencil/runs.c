/* Cutting the rows of this rank's sites into runs. */
#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "stencil/plan.h"

/* The run that is being extended, and where its first site reads. */
typedef struct open_run {
    dwf_planned_run run;
    int32_t places[DWF_MAX_STENCIL_OFFSETS];
} open_run;

static bool extends(const dwf_stencil *stencil, const open_run *open, const int x[4])
{
    for (int r = 0; r < stencil->read_count; r++) {
        const int32_t first = open->places[r];
        const int64_t advance = first < 0 ? -1 : stencil->step;
        if (dwf_read_place(stencil, &stencil->reads[r], x) != first + advance * open->run.count)
            return false;
    }
    return true;
}

/* Makes the longest run that starts at `x`, and moves `x` past it. Returns its list. */
static dwf_run_list *take_run(dwf_stencil *stencil, open_run *open, int x[4])
{
    const dwf_geometry *geometry = &stencil->lattice->geometry;
    open->run.site = (int32_t)dwf_site_number(geometry->local, x);
    open->run.count = 0;
    for (int mu = 0; mu < 4; mu++)
        open->run.x[mu] = geometry->origin[mu] + x[mu];

    bool reads_ghosts = false;
    for (int r = 0; r < stencil->read_count; r++) {
        open->places[r] = dwf_read_place(stencil, &stencil->reads[r], x);
        reads_ghosts |= open->places[r] < 0;
    }
    do {
        open->run.count++;
        x[0] += stencil->step;
    } while (x[0] < geometry->local[0] && extends(stencil, open, x));
    return reads_ghosts ? &stencil->boundary : &stencil->bulk;
}

/* Counts the runs, and stores them if the lists have room by now. */
static void walk_rows(dwf_stencil *stencil)
{
    const dwf_geometry *geometry = &stencil->lattice->geometry;
    const int reads = stencil->read_count;
    open_run open;
    stencil->bulk.count = stencil->boundary.count = 0;
    for (int64_t row = 0; row < geometry->local_sites; row += geometry->local[0]) {
        int x[4];
        dwf_site_coords(geometry->local, row, x);
        if (stencil->parity != DWF_WHOLE)
            x[0] = dwf_site_parity(geometry, x) != (int)stencil->parity;
        while (x[0] < geometry->local[0]) {
            dwf_run_list *list = take_run(stencil, &open, x);
            if (list->runs) {
                list->runs[list->count] = open.run;
                memcpy(list->places + list->count * reads, open.places, reads * sizeof(int32_t));
                list->slice_starts[x[3] + 1]++;
            }
            list->count++;
        }
    }
}

static dwf_status make_room(dwf_run_list *list, int reads, int slices)
{
    const char *what = "a stencil's runs";
    list->runs = dwf_allocate(list->count, sizeof *list->runs, what);
    DWF_TRY(dwf_allocated(list->runs));
    list->places = dwf_allocate(list->count * reads, sizeof *list->places, what);
    DWF_TRY(dwf_allocated(list->places));
    list->slice_starts = dwf_allocate_zeroed(slices + 1, sizeof *list->slice_starts, what);
    return dwf_allocated(list->slice_starts);
}

dwf_status dwf_plan_runs(dwf_stencil *stencil)
{
    const int slices = stencil->lattice->geometry.local[3];
    walk_rows(stencil);
    DWF_TRY(make_room(&stencil->bulk, stencil->read_count, slices));
    DWF_TRY(make_room(&stencil->boundary, stencil->read_count, slices));
    walk_rows(stencil);
    for (int t = 0; t < slices; t++) {
        stencil->bulk.slice_starts[t + 1] += stencil->bulk.slice_starts[t];
        stencil->boundary.slice_starts[t + 1] += stencil->boundary.slice_starts[t];
    }
    return DWF_OK;
}

void dwf_run_list_destroy(dwf_run_list *list)
{
    dwf_free(list->runs);
    dwf_free(list->places);
    dwf_free(list->slice_starts);
}
