#include "lattice/host.h"

#include <inttypes.h>

#include "core/status.h"

static dwf_status resolve_sites(dwf_host *host, const dwf_layout *layout, int64_t volume,
                                dwf_parity parity)
{
    switch (layout->sites) {
    case DWF_SITES_LEXICOGRAPHIC: return DWF_OK;
    case DWF_SITES_EVEN_ODD:
    case DWF_SITES_ODD_EVEN:
        host->first_site[layout->sites == DWF_SITES_EVEN_ODD ? DWF_ODD : DWF_EVEN] = volume / 2;
        host->is_halved = true;
        return DWF_OK;
    case DWF_SITES_ONE_PARITY:
        DWF_REQUIRE(parity != DWF_WHOLE, "a layout of one parity cannot hold a whole field");
        host->is_halved = true;
        return DWF_OK;
    case DWF_SITES_TABLE:
        DWF_REQUIRE(layout->site_table, "the layout's site_table is NULL");
        for (int64_t n = 0; n < volume; n++)
            DWF_REQUIRE(layout->site_table[n] >= 0 && layout->site_table[n] < volume,
                        "site_table[%" PRId64 "] is %" PRId64 ", but this rank has %" PRId64
                        " sites",
                        n, layout->site_table[n], volume);
        host->site_table = layout->site_table;
        return DWF_OK;
    }
    return DWF_FAIL(DWF_ERROR_ARGUMENT, "%d is no dwf_site_layout", (int)layout->sites);
}

static dwf_status resolve_slices(dwf_host *host, const dwf_layout *layout, const void *data,
                                 int64_t sites, int slices, int64_t reals)
{
    int64_t site_stride = reals, slice_stride = reals * sites;
    if (layout->slices == DWF_SLICES_INNER) {
        site_stride = reals * slices;
        slice_stride = reals;
    } else if (layout->slices == DWF_SLICES_STRIDED) {
        site_stride = layout->site_stride;
        slice_stride = layout->slice_stride;
        DWF_REQUIRE(site_stride >= reals && (slice_stride >= reals || slices == 1),
                    "the site and slice strides are %" PRId64 " and %" PRId64
                    ", but one slice of one site takes %" PRId64 " reals",
                    site_stride, slice_stride, reals);
    } else {
        DWF_REQUIRE(layout->slices == DWF_SLICES_OUTER || layout->slices == DWF_SLICES_POINTERS,
                    "%d is no dwf_slice_layout", (int)layout->slices);
    }
    const int64_t real_bytes = layout->precision == DWF_SINGLE ? sizeof(float) : sizeof(double);
    host->site_bytes = site_stride * real_bytes;
    for (int s = 0; s < slices; s++) {
        host->slices[s] = layout->slices == DWF_SLICES_POINTERS
                              ? ((char *const *)data)[s]
                              : (char *)data + s * slice_stride * real_bytes;
        DWF_REQUIRE(host->slices[s], "the pointer to slice %d is NULL", s);
    }
    return DWF_OK;
}

dwf_status dwf_host_resolve(dwf_host *host, const dwf_layout *layout, const void *data,
                            const dwf_geometry *geometry, dwf_parity parity, int slices, int reals)
{
    static const dwf_layout plain = {.precision = DWF_DOUBLE};
    layout = layout ? layout : &plain;
    DWF_REQUIRE(data, "the host's array is NULL");
    DWF_TRY(dwf_check_reserved(layout->reserved, "dwf_layout"));
    DWF_REQUIRE(layout->precision == DWF_DOUBLE || layout->precision == DWF_SINGLE,
                "the layout's precision, %d, is no dwf_precision", (int)layout->precision);
    DWF_REQUIRE(!layout->site_table || layout->sites == DWF_SITES_TABLE,
                "the layout has a site_table, but its sites are not DWF_SITES_TABLE");
    DWF_REQUIRE((!layout->site_stride && !layout->slice_stride) ||
                    layout->slices == DWF_SLICES_STRIDED,
                "the layout has strides, but its slices are not DWF_SLICES_STRIDED");
    *host = (dwf_host){.precision = layout->precision, .transposed = layout->transposed};
    const int64_t volume = geometry->local_sites;
    DWF_TRY(resolve_sites(host, layout, volume, parity));
    return resolve_slices(host, layout, data,
                          layout->sites == DWF_SITES_ONE_PARITY ? volume / 2 : volume, slices,
                          reals);
}

typedef struct tour {
    const dwf_geometry *geometry;
    dwf_parity parity;
    dwf_visit visit;
    const void *context;
} tour;

static void visit_range(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const tour *self = context;
    for (int64_t number = begin; number < end; number++) {
        int x[4];
        dwf_site_coords(self->geometry->local, number, x);
        if (self->parity != DWF_WHOLE && dwf_site_parity(self->geometry, x) != (int)self->parity)
            continue;
        for (int mu = 0; mu < 4; mu++)
            x[mu] += self->geometry->origin[mu];
        self->visit(self->context, number, x);
    }
}

dwf_status dwf_visit_sites(const dwf_lattice *lattice, dwf_parity parity, dwf_calling calling,
                           dwf_visit visit, const void *context)
{
    DWF_REQUIRE(calling == DWF_CALL_SERIAL || calling == DWF_CALL_THREADED, "%d is no dwf_calling",
                (int)calling);
    const dwf_team alone = {.threads = 1};
    const tour self = {&lattice->geometry, parity, visit, context};
    const dwf_job job = {.context = &self,
                         .bulk = {visit_range, {.end = lattice->geometry.local_sites}},
                         .runs_user_code = true};
    return dwf_team_run(calling == DWF_CALL_SERIAL ? &alone : &lattice->team, &job, NULL);
}
