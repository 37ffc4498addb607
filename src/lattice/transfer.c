/* Fermion fields to and from the host. */
#include <string.h>

#include "core/status.h"
#include "lattice/fermion.h"
#include "lattice/host.h"
#include "lattice/traffic.h"
#include "lattice/walk.h"

typedef struct transfer {
    const dwf_fermion *field;
    dwf_host host;
    int parity;
    bool is_import;
} transfer;

static int64_t host_offset(const transfer *self, int64_t slot)
{
    const dwf_walk *walk = &self->field->lattice->walks[self->parity];
    return dwf_host_offset(&self->host, walk->site_at[slot < walk->sites ? slot : 0], self->parity);
}

static dwf_host_site host_site(const transfer *self, int64_t slot)
{
    return (dwf_host_site){.slices = self->host.slices,
                           .offset = host_offset(self, slot),
                           .offset_ahead = host_offset(self, slot + DWF_TRANSFER_SITES_AHEAD),
                           .is_single = self->host.precision == DWF_SINGLE,
                           .transposed = self->host.transposed};
}

static void transfer_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const transfer *self = context;
    const dwf_fermion *field = self->field;
    const dwf_format *format = &field->format;
    const bool streams = self->is_import && dwf_traffic_streams(field, false);
    /* Streaming needs whole lines, so a site is put together first, and sent on a turn later. */
    _Alignas(64) char staged[2][format->site_bytes];
    dwf_task send = {.format = format,
                     .out = {.start = field->data[self->parity], .step = format->site_bytes},
                     .streams = true,
                     .count = 1,
                     .factors = {1}};
    for (int64_t slot = begin; slot < end + streams; slot++) {
        char *ours = field->data[self->parity] + slot * format->site_bytes;

        if (slot < end) {
            const dwf_host_site theirs = host_site(self, slot);
            if (self->is_import)
                field->kernels->import_site(format, streams ? staged[slot % 2] : ours, &theirs);
            else
                field->kernels->export_site(format, ours, &theirs);
        }
        if (streams && slot > begin) {
            send.in[0].start = staged[(slot - 1) % 2];
            field->kernels->run[DWF_KERNEL_COMBINE](&send, slot - 1, 1);
        }
    }
}

static dwf_status transfer_field(const dwf_fermion *field, const dwf_layout *layout,
                                 const void *data, bool is_import)
{
    DWF_REQUIRE(field, "the field is NULL");
    const dwf_lattice *lattice = field->lattice;
    transfer self = {.field = field, .is_import = is_import};
    DWF_TRY(dwf_comm_agree(lattice->comm,
                           dwf_host_resolve(&self.host, layout, data, &lattice->geometry,
                                            field->parity, field->format.ls, DWF_SPINOR_REALS)));
    for (self.parity = 0; self.parity < 2; self.parity++)
        if (field->data[self.parity])
            dwf_walk_for(lattice, &lattice->walks[self.parity], transfer_sites, &self);
    return DWF_OK;
}

dwf_status dwf_fermion_import(dwf_fermion *field, const dwf_layout *layout, const void *data)
{
    return transfer_field(field, layout, data, true);
}

dwf_status dwf_fermion_export(const dwf_fermion *field, const dwf_layout *layout, void *data)
{
    return transfer_field(field, layout, data, false);
}

static dwf_host_site plain_site(char **slices, int ls, const double *values)
{
    for (int s = 0; s < ls; s++)
        slices[s] = (char *)(values + s * DWF_SPINOR_REALS);
    return (dwf_host_site){.slices = slices};
}

void dwf_fermion_get_site(const dwf_fermion *field, int64_t number, double *values)
{
    char *slices[DWF_MAX_LS];
    const dwf_host_site host = plain_site(slices, field->format.ls, values);
    field->kernels->export_site(&field->format, dwf_fermion_site(field, number), &host);
}

void dwf_fermion_set_site(dwf_fermion *field, int64_t number, const double *values)
{
    char *slices[DWF_MAX_LS];
    const dwf_host_site host = plain_site(slices, field->format.ls, values);
    field->kernels->import_site(&field->format, dwf_fermion_site(field, number), &host);
}

typedef struct callback {
    dwf_fermion *field;
    dwf_site_source source;
    dwf_site_sink sink;
    void *user;
} callback;

static void call_on_site(const void *context, int64_t number, const int x[4])
{
    const callback *self = context;
    double values[self->field->format.ls * DWF_SPINOR_REALS];
    if (self->source) {
        self->source(x, memset(values, 0, sizeof values), self->user);
        dwf_fermion_set_site(self->field, number, values);
    } else {
        dwf_fermion_get_site(self->field, number, values);
        self->sink(x, values, self->user);
    }
}

dwf_status dwf_fermion_import_sites(dwf_fermion *field, dwf_site_source source, void *user,
                                    dwf_calling calling)
{
    DWF_REQUIRE(field && source, "the field or the callback is NULL");
    const callback self = {.field = field, .source = source, .user = user};
    return dwf_visit_sites(field->lattice, field->parity, calling, call_on_site, &self);
}

dwf_status dwf_fermion_export_sites(const dwf_fermion *field, dwf_site_sink sink, void *user,
                                    dwf_calling calling)
{
    DWF_REQUIRE(field && sink, "the field or the callback is NULL");
    const callback self = {.field = (dwf_fermion *)field, .sink = sink, .user = user};
    return dwf_visit_sites(field->lattice, field->parity, calling, call_on_site, &self);
}
