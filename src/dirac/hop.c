#include "dirac/hop.h"

#include <math.h>

#include "core/memory.h"
#include "core/status.h"
#include "lattice/forecast.h"

dwf_boundary dwf_boundary_phases(const dwf_complex phases[4])
{
    if (!phases)
        return (dwf_boundary){0};
    return (dwf_boundary){{phases[0], phases[1], phases[2], phases[3]}, true};
}

dwf_boundary dwf_boundary_periodic(void)
{
    return dwf_boundary_phases((dwf_complex[]){{1, 0}, {1, 0}, {1, 0}, {1, 0}});
}

dwf_boundary dwf_boundary_antiperiodic_time(void)
{
    return dwf_boundary_phases((dwf_complex[]){{1, 0}, {1, 0}, {1, 0}, {-1, 0}});
}

dwf_status dwf_boundary_check(const dwf_boundary *boundary)
{
    DWF_REQUIRE(boundary->is_set, "the boundary phases were never set: use dwf_boundary_periodic, "
                                  "dwf_boundary_antiperiodic_time or dwf_boundary_phases");
    for (int mu = 0; mu < 4; mu++)
        DWF_REQUIRE(isfinite(boundary->phases[mu].re) && isfinite(boundary->phases[mu].im),
                    "the boundary phase in %c is not finite", "xyzt"[mu]);
    return DWF_OK;
}

dwf_status dwf_hop_create(dwf_hop **hop, const dwf_gauge *gauge, dwf_boundary boundary)
{
    DWF_REQUIRE(hop, "the place for the new hop is NULL");
    *hop = NULL;
    DWF_REQUIRE(gauge, "the gauge field is NULL");
    dwf_hop *made = dwf_allocate_zeroed(1, sizeof *made, "a hop");
    const dwf_status status = dwf_comm_agree(
        gauge->lattice->comm, made ? dwf_boundary_check(&boundary) : DWF_ERROR_MEMORY);
    if (!made || status != DWF_OK) {
        dwf_free(made);
        return status;
    }
    made->gauge = dwf_gauge_retain(gauge);
    made->boundary = boundary;
    pthread_mutex_init(&made->lock, NULL);
    *hop = made;
    return DWF_OK;
}

void dwf_hop_destroy(dwf_hop *hop)
{
    if (!hop)
        return;
    for (int i = 0; i < 2 * DWF_PRECISIONS; i++)
        dwf_free(hop->links[i % 2][i / 2].data);
    dwf_free(hop->temporal.rotation);
    pthread_mutex_destroy(&hop->lock);
    dwf_gauge_destroy(hop->gauge);
    dwf_free(hop);
}

void dwf_hop_set_boundary(dwf_hop *hop, const dwf_boundary *boundary)
{
    for (int mu = 0; mu < 4; mu++)
        if (hop->boundary.phases[mu].re != boundary->phases[mu].re ||
            hop->boundary.phases[mu].im != boundary->phases[mu].im)
            for (int i = 0; i < 2 * DWF_PRECISIONS; i++)
                hop->links[i % 2][i / 2].version = 0;
    hop->boundary = *boundary;
}

dwf_status dwf_hop_check_field(const dwf_hop *hop, const dwf_fermion *field)
{
    DWF_REQUIRE(field, "a field is NULL");
    DWF_REQUIRE(field->lattice == hop->gauge->lattice,
                "the field and the operator belong to different lattices");
    return DWF_OK;
}

int64_t dwf_hop_bytes(const dwf_fermion *like)
{
    return dwf_links_bytes(like, false) +
           like->lattice->geometry.local_sites * (int64_t)sizeof(dwf_forecast) +
           dwf_walks_exchange_bytes(like->lattice, like->format.half_bytes + sizeof(dwf_link));
}

static dwf_status refresh_links(dwf_hop *hop, const dwf_fermion *like, bool *is_temporal)
{
    if (*is_temporal)
        DWF_TRY(dwf_temporal_gauge_refresh(&hop->temporal, hop->gauge));
    *is_temporal = *is_temporal && hop->temporal.suits[like->precision];
    dwf_links *links = &hop->links[*is_temporal][like->precision];
    if (links->version == hop->gauge->version)
        return DWF_OK;
    if (!links->data)
        links->data = dwf_allocate(1, dwf_links_bytes(like, *is_temporal), "a hop's links");
    DWF_TRY(dwf_comm_agree(like->lattice->comm, dwf_allocated(links->data)));
    DWF_TRY(dwf_links_derive(links->data, like, hop->gauge,
                             *is_temporal ? hop->temporal.rotation : NULL, &hop->boundary));
    links->version = hop->gauge->version;
    return DWF_OK;
}

static dwf_status prepare(dwf_hop *hop, const dwf_fermion *like, bool *is_temporal)
{
    DWF_REQUIRE(like->lattice == hop->gauge->lattice,
                "the fields and the gauge field belong to different lattices");
    DWF_TRY(dwf_gauge_check(hop->gauge));
    dwf_exchange *exchange = NULL;
    const dwf_forecast *forecast = NULL;
    for (int parity = 0; parity < 2; parity++) {
        DWF_TRY(dwf_walk_exchange(like->lattice, parity, like->format.half_bytes, &exchange));
        DWF_TRY(dwf_forecast_for(like->lattice, parity, like->format.site_bytes, &forecast));
    }
    pthread_mutex_lock(&hop->lock);
    const dwf_status status = refresh_links(hop, like, is_temporal);
    pthread_mutex_unlock(&hop->lock);
    return status;
}

dwf_status dwf_hop_prepare(dwf_hop *hop, const dwf_fermion *like)
{
    return prepare(hop, like, &(bool){false});
}

dwf_status dwf_hop_prepare_form(dwf_hop *hop, dwf_linear *form, const dwf_fermion *like)
{
    /* With only two slices, every site has a leg that wraps around. */
    bool is_temporal = form->may_rotate && like->lattice->geometry.dims[3] > 2;
    DWF_TRY(prepare(hop, like, &is_temporal));
    form->rotation = is_temporal ? hop->temporal.rotation : NULL;
    return DWF_OK;
}

static dwf_hop_links links_for(const dwf_hop *hop, const dwf_fermion *like, bool is_temporal)
{
    const char *even = hop->links[is_temporal][like->precision].data;
    return (dwf_hop_links){{even, even + dwf_links_bytes(like, is_temporal) / 2}, is_temporal};
}

dwf_fermion *dwf_hop_open_form(const dwf_hop *hop, const dwf_linear *form, dwf_sweep *sweep,
                               bool is_adjoint, const dwf_fermion *like, const dwf_fermion *in)
{
    dwf_sweep_begin(sweep, like);
    dwf_fermion *hopped = dwf_sweep_temporary(sweep, in);
    dwf_sweep_hop(sweep, hopped, in, links_for(hop, in, form->rotation), is_adjoint);
    return hopped;
}

dwf_fermion *dwf_hop_open_sweep(const dwf_hop *hop, dwf_sweep *sweep, bool is_adjoint,
                                const dwf_fermion *like, const dwf_fermion *in)
{
    return dwf_hop_open_form(hop, &(dwf_linear){0}, sweep, is_adjoint, like, in);
}

dwf_status dwf_hop_apply(dwf_hop *hop, dwf_mode mode, dwf_fermion *out, const dwf_fermion *in)
{
    DWF_REQUIRE(hop, "the hop is NULL");
    DWF_REQUIRE(mode == DWF_PLAIN || mode == DWF_ADJOINT,
                "a hop's mode is DWF_PLAIN or DWF_ADJOINT");
    DWF_TRY(dwf_fermion_check_pair(out, in, DWF_SAME_LS | DWF_SAME_PRECISION));
    DWF_TRY(dwf_fermion_check_apart(out, in));
    DWF_REQUIRE(in->parity == DWF_WHOLE ? out->parity == DWF_WHOLE : out->parity == !in->parity,
                "a hop's fields are both whole, or of opposite parity");
    DWF_TRY(dwf_hop_prepare(hop, in));
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, out);
    dwf_sweep_hop(&sweep, out, in, links_for(hop, in, false), mode == DWF_ADJOINT);
    return dwf_sweep_run(&sweep);
}
