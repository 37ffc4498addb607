#include "lattice/gauge.h"

#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "lattice/host.h"

enum { LINK_REALS = 18 };

static void set_unit_links(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const dwf_gauge *gauge = context;
    const dwf_link unit = {.u[0][0].re = 1, .u[1][1].re = 1, .u[2][2].re = 1};
    for (int64_t site = begin; site < end; site++)
        for (int mu = 0; mu < 4; mu++)
            gauge->links[site][mu] = unit;
}

static dwf_status allocate_gauge(dwf_gauge **made, dwf_lattice *lattice)
{
    dwf_gauge *gauge = *made = dwf_allocate_zeroed(1, sizeof *gauge, "a gauge field");
    DWF_TRY(dwf_allocated(gauge));
    gauge->lattice = dwf_lattice_retain(lattice);
    gauge->references = 1;
    gauge->version = 1;
    gauge->links =
        dwf_allocate(lattice->geometry.local_sites, sizeof *gauge->links, "a gauge field");
    DWF_TRY(dwf_allocated(gauge->links));
    DWF_TRY(dwf_lattice_check_size(lattice));
    dwf_team_for(&lattice->team, lattice->geometry.local_sites, set_unit_links, gauge);
    return DWF_OK;
}

dwf_status dwf_gauge_create(dwf_gauge **gauge, dwf_lattice *lattice)
{
    DWF_REQUIRE(gauge, "the place for the new gauge field is NULL");
    *gauge = NULL;
    DWF_REQUIRE(lattice, "the lattice is NULL");
    dwf_gauge *made = NULL;
    const dwf_status status = dwf_comm_agree(lattice->comm, allocate_gauge(&made, lattice));
    if (status == DWF_OK)
        *gauge = made;
    else
        dwf_gauge_destroy(made);
    return status;
}

dwf_gauge *dwf_gauge_retain(const dwf_gauge *gauge)
{
    dwf_gauge *shared = (dwf_gauge *)gauge;
    shared->references++;
    return shared;
}

void dwf_gauge_destroy(dwf_gauge *gauge)
{
    if (!gauge || --gauge->references > 0)
        return;
    dwf_lattice_destroy(gauge->lattice);
    dwf_free(gauge->links);
    dwf_free(gauge);
}

dwf_lattice *dwf_gauge_lattice(const dwf_gauge *gauge)
{
    return gauge ? gauge->lattice : NULL;
}

void dwf_gauge_changed(dwf_gauge *gauge)
{
    gauge->version++;
    gauge->is_spoilt = false;
}

dwf_status dwf_gauge_check(const dwf_gauge *gauge)
{
    DWF_REQUIRE(gauge, "the gauge field is NULL");
    DWF_REQUIRE(!gauge->is_spoilt,
                "the gauge field holds part of a file that failed to read: load other links");
    return DWF_OK;
}

typedef struct transfer {
    const dwf_gauge *gauge;
    dwf_host host;
    bool is_import;
} transfer;

static void transfer_link(const transfer *self, double *ours, char *theirs)
{
    const bool is_single = self->host.precision == DWF_SINGLE;
    if (!is_single && !self->host.transposed) {
        memcpy(self->is_import ? (void *)ours : theirs, self->is_import ? (void *)theirs : ours,
               sizeof(dwf_link));
        return;
    }
    static const int transpose[LINK_REALS] = {0, 1,  6,  7, 12, 13, 2,  3,  8,
                                              9, 14, 15, 4, 5,  10, 11, 16, 17};
    for (int i = 0; i < LINK_REALS; i++) {
        const int at = self->host.transposed ? transpose[i] : i;
        if (self->is_import)
            ours[i] = is_single ? ((float *)theirs)[at] : ((double *)theirs)[at];
        else if (is_single)
            ((float *)theirs)[at] = (float)ours[i];
        else
            ((double *)theirs)[at] = ours[i];
    }
}

static void transfer_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const transfer *self = context;
    const dwf_geometry *geometry = &self->gauge->lattice->geometry;
    for (int64_t site = begin; site < end; site++) {
        int x[4];
        dwf_site_coords(geometry->local, site, x);
        const int64_t offset = dwf_host_offset(&self->host, site, dwf_site_parity(geometry, x));
        for (int mu = 0; mu < 4; mu++)
            transfer_link(self, (double *)&self->gauge->links[site][mu],
                          self->host.slices[mu] + offset);
    }
}

static dwf_status transfer_links(const dwf_gauge *gauge, const dwf_layout *layout, const void *data,
                                 bool is_import)
{
    const dwf_lattice *lattice = gauge->lattice;
    transfer self = {.gauge = gauge, .is_import = is_import};
    DWF_TRY(
        dwf_comm_agree(lattice->comm, dwf_host_resolve(&self.host, layout, data, &lattice->geometry,
                                                       DWF_WHOLE, 4, LINK_REALS)));
    dwf_team_for(&lattice->team, lattice->geometry.local_sites, transfer_sites, &self);
    return DWF_OK;
}

dwf_status dwf_gauge_import(dwf_gauge *gauge, const dwf_layout *layout, const void *data)
{
    DWF_REQUIRE(gauge, "the gauge field is NULL");
    DWF_TRY(transfer_links(gauge, layout, data, true));
    dwf_gauge_changed(gauge);
    return DWF_OK;
}

dwf_status dwf_gauge_export(const dwf_gauge *gauge, const dwf_layout *layout, void *data)
{
    DWF_TRY(dwf_gauge_check(gauge));
    return transfer_links(gauge, layout, data, false);
}

typedef struct callback {
    const dwf_gauge *gauge;
    dwf_site_source source;
    dwf_site_sink sink;
    void *user;
} callback;

static void call_on_site(const void *context, int64_t number, const int x[4])
{
    const callback *self = context;
    double *links = (double *)self->gauge->links[number];
    if (self->source)
        self->source(x, memset(links, 0, sizeof *self->gauge->links), self->user);
    else
        self->sink(x, links, self->user);
}

dwf_status dwf_gauge_import_sites(dwf_gauge *gauge, dwf_site_source source, void *user,
                                  dwf_calling calling)
{
    DWF_REQUIRE(gauge && source, "the gauge field or the callback is NULL");
    const callback self = {.gauge = gauge, .source = source, .user = user};
    DWF_TRY(dwf_visit_sites(gauge->lattice, DWF_WHOLE, calling, call_on_site, &self));
    dwf_gauge_changed(gauge);
    return DWF_OK;
}

dwf_status dwf_gauge_export_sites(const dwf_gauge *gauge, dwf_site_sink sink, void *user,
                                  dwf_calling calling)
{
    DWF_TRY(dwf_gauge_check(gauge));
    DWF_REQUIRE(sink, "the callback is NULL");
    const callback self = {.gauge = gauge, .sink = sink, .user = user};
    return dwf_visit_sites(gauge->lattice, DWF_WHOLE, calling, call_on_site, &self);
}
