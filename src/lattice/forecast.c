#include "lattice/forecast.h"

#include <stdlib.h>

#include "core/memory.h"
#include "core/status.h"

/* Far enough to hide a load from memory, or from L3, yet near enough to stay in L1. */
enum { FAR_BYTES = 3840 };
enum { NEAR_BYTES = 1536 };

/* Ages count the bytes of output since a site was last read. One this old has surely left L1. */
enum { LEAST_AGE_IN_LEVEL2 = 64 << 10 };

typedef struct dwf_cached_forecast {
    struct dwf_cached_forecast *next;
    int64_t site_bytes;
    dwf_forecast before_first, lines[];
} dwf_cached_forecast;

typedef struct replay {
    const dwf_walk *walk;
    int64_t site_bytes;
    int64_t age_in_memory;
    dwf_forecast *lines;
    int32_t *read_at;    /* each slot's latest step, or -1 */
    uint8_t *last_reads; /* for each step, the legs whose sites the caches need not keep */
} replay;

static int steps_for(int64_t bytes, int64_t site_bytes)
{
    return site_bytes > bytes ? 1 : (int)((bytes + site_bytes / 2) / site_bytes);
}

int dwf_forecast_distance(int64_t site_bytes)
{
    return steps_for(FAR_BYTES + dwf_forecast_lag(site_bytes), site_bytes);
}

int64_t dwf_forecast_lag(int64_t site_bytes)
{
    const int64_t chunk_bytes = 768; /* a multiple of any kernel's */
    return site_bytes > NEAR_BYTES ? (site_bytes - NEAR_BYTES) / chunk_bytes * chunk_bytes : 0;
}

static void forget_reads(const replay *self)
{
    for (int64_t slot = 0; slot < self->walk->sites; slot++)
        self->read_at[slot] = -1;
}

/* Returns the age of what it reads. An item of the halo is read only once. */
static int64_t read_leg(const replay *self, int32_t step, int leg)
{
    const int32_t slot = self->walk->steps[step].neighbour[leg];
    if (slot < 0)
        return INT64_MAX;
    const int32_t before = self->read_at[slot];
    self->read_at[slot] = step;
    return before < 0 ? INT64_MAX : abs(step - before) * self->site_bytes;
}

static void find_last_reads(const replay *self)
{
    forget_reads(self);
    for (int32_t step = (int32_t)self->walk->sites - 1; step >= 0; step--) {
        self->last_reads[step] = 0;
        for (int leg = DWF_LEGS - 1; leg >= 0; leg--)
            self->last_reads[step] |= (read_leg(self, step, leg) > self->age_in_memory) << leg;
    }
}

static void add_read(dwf_forecast *line, int32_t slot, bool is_last, int room)
{
    int k = DWF_KEPT_READS;
    if (!is_last || line->reads[k] != DWF_NO_READ)
        for (k = 0; k < room && (k == DWF_KEPT_READS || line->reads[k] != DWF_NO_READ);)
            k++;
    if (k < room)
        line->reads[k] = slot;
}

/* Those of an age in that range, where a line has fewer than `room`. */
static void add_reads(const replay *self, int64_t above_age, int64_t most_age, int room)
{
    const int far = dwf_forecast_distance(self->site_bytes);
    const int near = steps_for(NEAR_BYTES, self->site_bytes);
    forget_reads(self);
    for (int32_t step = 0; step < self->walk->sites; step++)
        for (int leg = 0; leg < DWF_LEGS; leg++) {
            const int64_t age = read_leg(self, step, leg);
            const int32_t from = step - (age > self->age_in_memory ? far : near);
            /* The bulk runs without the halo. */
            const bool is_apart = from < self->walk->bulk.end && step >= self->walk->bulk.end;
            if (age > above_age && age <= most_age && from >= 0 && !is_apart)
                add_read(&self->lines[from], self->walk->steps[step].neighbour[leg],
                         self->last_reads[step] >> leg & 1, room);
        }
}

/* The processor's own prefetching copes with what has only just left L2, and more than the usual
 * prefetches crowd L1. So a younger site gets only a usual place that is free. */
static void fill(const replay *self, const dwf_lattice *lattice)
{
    const dwf_walk *walk = self->walk;
    for (int64_t step = 0; step < walk->sites; step++)
        for (int k = 0; k < DWF_MOST_READS; k++)
            self->lines[step].reads[k] = DWF_NO_READ;
    if (lattice->prefetches) {
        find_last_reads(self);
        add_reads(self, lattice->caches.level2, INT64_MAX, DWF_MOST_READS);
        add_reads(self, LEAST_AGE_IN_LEVEL2, lattice->caches.level2, DWF_USUAL_READS);
    }
    for (int64_t step = 0; step < walk->sites; step++)
        for (int k = 0; k < DWF_USUAL_READS; k++)
            if (self->lines[step].reads[k] == DWF_NO_READ)
                self->lines[step].reads[k] = walk->steps[step].neighbour[0];
}

static dwf_status make(dwf_walk *walk, const dwf_lattice *lattice, int64_t site_bytes)
{
    dwf_cached_forecast *made = dwf_allocate(
        1, (int64_t)sizeof *made + walk->sites * (int64_t)sizeof(dwf_forecast), "a walk table");
    int32_t *scratch = dwf_allocate(walk->sites, sizeof(int32_t) + sizeof(uint8_t), "a walk table");
    const dwf_status status =
        dwf_comm_agree(lattice->comm, made && scratch ? DWF_OK : DWF_ERROR_MEMORY);
    if (made && scratch && status == DWF_OK) {
        made->next = walk->forecasts;
        made->site_bytes = site_bytes;
        /* Each step passes two sites on to L3. */
        fill(&(replay){.walk = walk,
                       .site_bytes = site_bytes,
                       .age_in_memory = lattice->caches.level2 + lattice->caches.level3 / 2,
                       .lines = made->lines,
                       .read_at = scratch,
                       .last_reads = (uint8_t *)(scratch + walk->sites)},
             lattice);
        made->before_first = made->lines[0];
        walk->forecasts = made;
    } else {
        dwf_free(made);
    }
    dwf_free(scratch);
    return status;
}

dwf_status dwf_forecast_for(dwf_lattice *lattice, int parity, int64_t site_bytes,
                            const dwf_forecast **forecast)
{
    dwf_walk *walk = &lattice->walks[parity];
    pthread_mutex_lock(&lattice->lock);
    const dwf_cached_forecast *cached = walk->forecasts;
    while (cached && cached->site_bytes != site_bytes)
        cached = cached->next;
    const dwf_status status = cached ? DWF_OK : make(walk, lattice, site_bytes);
    *forecast = status ? NULL : (cached ? cached : walk->forecasts)->lines;
    pthread_mutex_unlock(&lattice->lock);
    return status;
}

void dwf_forecasts_destroy(dwf_walk *walk)
{
    while (walk->forecasts) {
        dwf_cached_forecast *cached = walk->forecasts;
        walk->forecasts = cached->next;
        dwf_free(cached);
    }
}
