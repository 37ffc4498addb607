#include "lattice/time_sums.h"

#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "lattice/walk.h"

int64_t dwf_time_sums_bytes(const dwf_lattice *lattice, int columns)
{
    const dwf_geometry *geometry = &lattice->geometry;
    return columns * ((geometry->local_sites + geometry->dims[3]) * (int64_t)sizeof(double) +
                      geometry->dims[3] * (int64_t)sizeof(dwf_sum));
}

dwf_status dwf_time_sums_create(dwf_time_sums *sums, const dwf_lattice *lattice, int columns)
{
    *sums = (dwf_time_sums){.lattice = lattice, .columns = columns};
    const int count = lattice->geometry.dims[3] * columns;
    sums->sums = dwf_allocate(1, dwf_time_sums_bytes(lattice, columns), "a sum by time slice");
    if (sums->sums) {
        sums->by_time = (double *)(sums->sums + count);
        sums->by_site = sums->by_time + count;
    }
    return dwf_comm_agree(lattice->comm, dwf_allocated(sums->sums));
}

void dwf_time_sums_destroy(dwf_time_sums *sums)
{
    dwf_free(sums->sums);
    *sums = (dwf_time_sums){0};
}

typedef struct adding {
    const dwf_time_sums *sums;
    dwf_parity parity;
} adding;

static void add_slices(const void *context, int64_t begin, int64_t end, dwf_sum *unused)
{
    (void)unused;
    const adding *self = context;
    const dwf_lattice *lattice = self->sums->lattice;
    const int64_t slice_pairs = lattice->geometry.local_sites / 2 / lattice->geometry.local[3];
    const int64_t columns = self->sums->columns;
    for (int parity = 0; parity < 2; parity++) {
        const dwf_walk *walk = &lattice->walks[parity];
        const double *by_slot = self->sums->by_site + parity * walk->sites * columns;
        if (self->parity != DWF_WHOLE && (int)self->parity != parity)
            continue;
        for (int64_t t = begin; t < end; t++)
            for (int64_t pair = t * slice_pairs; pair < (t + 1) * slice_pairs; pair++)
                for (int c = 0; c < columns; c++)
                    dwf_sum_add(&self->sums->sums[(lattice->geometry.origin[3] + t) * columns + c],
                                by_slot[walk->slot_of[pair] * columns + c]);
    }
}

dwf_status dwf_time_sums_add_up(dwf_time_sums *sums, dwf_parity parity)
{
    const dwf_lattice *lattice = sums->lattice;
    const int count = lattice->geometry.dims[3] * sums->columns;
    memset(sums->sums, 0, count * sizeof *sums->sums);
    dwf_team_for(&lattice->team, lattice->geometry.local[3], add_slices, &(adding){sums, parity});
    DWF_TRY(dwf_sum_over_ranks(lattice->comm, sums->sums, count));
    for (int i = 0; i < count; i++)
        sums->by_time[i] = dwf_sum_value(&sums->sums[i]);
    return DWF_OK;
}
