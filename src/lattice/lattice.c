#include "lattice/lattice.h"

#include <inttypes.h>
#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "lattice/order.h"
#include "lattice/walk.h"

enum { MAX_THREADS = 4096 };

static dwf_status check_choices(const dwf_lattice_params *params)
{
    DWF_TRY(dwf_check_reserved(params->reserved, "dwf_lattice_params"));
    const struct {
        const char *name;
        int value, most;
    } choices[] = {{"threads", params->threads, MAX_THREADS},
                   {"ls", params->ls, DWF_MAX_LS},
                   {"isa", (int)params->isa, DWF_ISA_AVX512},
                   {"schedule", (int)params->schedule, DWF_SCHEDULE_EXPLICIT},
                   {"order", (int)params->order, DWF_ORDER_ZCURVE},
                   {"overlap", (int)params->overlap, DWF_OVERLAP_NONE},
                   {"prefetch", (int)params->prefetch, DWF_SWITCH_OFF},
                   {"streaming", (int)params->streaming, DWF_SWITCH_OFF}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        DWF_REQUIRE(choices[i].value >= 0 && choices[i].value <= choices[i].most,
                    "the lattice's %s is %d, but must be from 0 to %d", choices[i].name,
                    choices[i].value, choices[i].most);
    if (!dwf_isa_available(params->isa))
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED, "this processor cannot run the %s kernels",
                        params->isa == DWF_ISA_AVX2 ? "avx2" : "avx512");
    return DWF_OK;
}

/* The best that every rank allows: halos travel in the kernels' own layout. */
static dwf_status choose_isa(dwf_lattice *lattice, dwf_isa wanted)
{
    int64_t objections[DWF_ISA_AVX512 + 1] = {0};
    for (dwf_isa isa = DWF_ISA_PORTABLE; isa <= DWF_ISA_AVX512; isa++)
        objections[isa] = wanted == DWF_ISA_DEFAULT ? !dwf_isa_available(isa) : isa != wanted;
    DWF_TRY(dwf_comm_sum(lattice->comm, objections, DWF_ISA_AVX512 + 1));
    for (dwf_isa isa = DWF_ISA_PORTABLE; isa <= DWF_ISA_AVX512; isa++)
        if (objections[isa] == 0)
            lattice->isa = isa;
    DWF_REQUIRE(lattice->isa != DWF_ISA_DEFAULT, "the ranks ask for different instruction sets");
    return DWF_OK;
}

static dwf_status set_up(dwf_lattice *lattice, const dwf_lattice_params *params)
{
    DWF_TRY(dwf_geometry_create(&lattice->geometry, params));
    DWF_TRY(choose_isa(lattice, params->isa));
    lattice->team =
        (dwf_team){.threads = params->threads,
                   .schedule = params->schedule ? params->schedule : DWF_SCHEDULE_EXPLICIT,
                   .overlap = params->overlap ? params->overlap : DWF_OVERLAP_JOINED};
    lattice->caches = dwf_caches_per_core();
    lattice->prefetches = params->prefetch != DWF_SWITCH_OFF;
    lattice->streaming = params->streaming;
    dwf_order_choose(lattice, params->order, params->ls);
    return DWF_OK;
}

dwf_status dwf_lattice_create(dwf_lattice **lattice, const dwf_lattice_params *params)
{
    DWF_REQUIRE(lattice, "the place for the new lattice is NULL");
    *lattice = NULL;
    DWF_REQUIRE(params, "the lattice's parameters are NULL");
    dwf_lattice *made = dwf_allocate_zeroed(1, sizeof *made, "a lattice");
    dwf_status status =
        dwf_comm_agree(params->comm, made ? check_choices(params) : DWF_ERROR_MEMORY);
    if (!made)
        return status;
    made->references = 1;
    made->comm = dwf_comm_retain(params->comm);
    pthread_mutex_init(&made->lock, NULL);
    if (status == DWF_OK)
        status = set_up(made, params);
    if (status == DWF_OK)
        *lattice = made;
    else
        dwf_lattice_destroy(made);
    return status;
}

dwf_lattice *dwf_lattice_retain(dwf_lattice *lattice)
{
    lattice->references++;
    return lattice;
}

void dwf_lattice_destroy(dwf_lattice *lattice)
{
    if (!lattice || --lattice->references > 0)
        return;
    dwf_walks_destroy(lattice->walks);
    dwf_geometry_destroy(&lattice->geometry);
    dwf_comm_destroy(lattice->comm);
    pthread_mutex_destroy(&lattice->lock);
    dwf_free(lattice);
}

dwf_status dwf_lattice_check_size(const dwf_lattice *lattice)
{
    if (lattice->geometry.local_sites > DWF_MAX_LOCAL_SITES)
        return DWF_FAIL(DWF_ERROR_UNSUPPORTED,
                        "a rank would hold %" PRId64 " sites, over the limit of %" PRId64
                        ": use more ranks",
                        lattice->geometry.local_sites, DWF_MAX_LOCAL_SITES);
    return DWF_OK;
}

dwf_lattice_info dwf_lattice_describe(const dwf_lattice *lattice)
{
    if (!lattice)
        return (dwf_lattice_info){0};
    const dwf_geometry *geometry = &lattice->geometry;
    dwf_lattice_info info = {.sites = geometry->sites,
                             .local_sites = geometry->local_sites,
                             .comm = lattice->comm,
                             .threads = dwf_team_size(&lattice->team),
                             .isa = lattice->isa,
                             .schedule = lattice->team.schedule,
                             .order = lattice->order,
                             .overlap = lattice->team.overlap,
                             .prefetch = lattice->prefetches ? DWF_SWITCH_ON : DWF_SWITCH_OFF,
                             .streaming = lattice->streaming};
    memcpy(info.dims, geometry->dims, sizeof info.dims);
    memcpy(info.local_dims, geometry->local, sizeof info.local_dims);
    memcpy(info.origin, geometry->origin, sizeof info.origin);
    memcpy(info.ranks, geometry->ranks, sizeof info.ranks);
    memcpy(info.rank_coords, geometry->coords, sizeof info.rank_coords);
    return info;
}

void dwf_lattice_count(dwf_lattice *lattice, const dwf_counters *more)
{
    dwf_counters *total = &lattice->counters;
    pthread_mutex_lock(&lattice->lock);
    total->pack_seconds += more->pack_seconds;
    total->bulk_seconds += more->bulk_seconds;
    total->wait_seconds += more->wait_seconds;
    total->boundary_seconds += more->boundary_seconds;
    total->hops += more->hops;
    total->flops += more->flops;
    total->memory_bytes += more->memory_bytes;
    total->sent_bytes += more->sent_bytes;
    total->sent_messages += more->sent_messages;
    pthread_mutex_unlock(&lattice->lock);
}

dwf_counters dwf_lattice_counters(const dwf_lattice *lattice)
{
    if (!lattice)
        return (dwf_counters){0};
    pthread_mutex_t *lock = (pthread_mutex_t *)&lattice->lock;
    pthread_mutex_lock(lock);
    const dwf_counters counters = lattice->counters;
    pthread_mutex_unlock(lock);
    return counters;
}

void dwf_lattice_reset_counters(dwf_lattice *lattice)
{
    if (!lattice)
        return;
    pthread_mutex_lock(&lattice->lock);
    lattice->counters = (dwf_counters){0};
    pthread_mutex_unlock(&lattice->lock);
}
