#include "stencil/field.h"

#include <string.h>

#include "core/memory.h"
#include "core/status.h"
#include "lattice/gauge.h"
#include "lattice/lattice.h"

dwf_field *dwf_field_hold(const dwf_field *field)
{
    dwf_field *held = (dwf_field *)field;
    atomic_fetch_add(&held->holds, 1);
    return held;
}

void dwf_field_let_go(dwf_field *field)
{
    if (field && atomic_fetch_sub(&field->holds, 1) == 1)
        dwf_free(field);
}

uint64_t dwf_field_version(const dwf_field *field)
{
    return field->gauge ? field->gauge->version : field->version;
}

dwf_status dwf_field_check(const dwf_field *field)
{
    DWF_REQUIRE(field, "a field is NULL");
    return field->gauge ? dwf_gauge_check(field->gauge) : DWF_OK;
}

dwf_status dwf_check_site_bytes(size_t site_bytes)
{
    DWF_REQUIRE(site_bytes >= 1 && site_bytes <= DWF_MAX_SITE_BYTES,
                "a site of %zu bytes: the size must be from 1 to %d", site_bytes,
                DWF_MAX_SITE_BYTES);
    return DWF_OK;
}

static dwf_field *new_handle(dwf_lattice *lattice, size_t site_bytes, size_t stride)
{
    dwf_field *field = dwf_allocate_zeroed(1, sizeof *field, "a field");
    if (field) {
        field->lattice = dwf_lattice_retain(lattice);
        field->site_bytes = site_bytes;
        field->stride = stride;
        field->version = 1;
        atomic_init(&field->holds, 1);
    }
    return field;
}

/* Hands `made` over if it has values on every rank. */
static dwf_status hand_over(dwf_field **field, dwf_field *made, dwf_comm *comm)
{
    const dwf_status status = dwf_comm_agree(comm, dwf_allocated(made ? made->values : NULL));
    if (status == DWF_OK)
        *field = made;
    else
        dwf_field_destroy(made);
    return status;
}

static void zero_sites(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const dwf_field *field = context;
    memset(field->values + begin * field->stride, 0, (end - begin) * field->stride);
}

dwf_status dwf_field_create(dwf_field **field, dwf_lattice *lattice, size_t site_bytes)
{
    DWF_REQUIRE(field, "the place for the new field is NULL");
    *field = NULL;
    DWF_REQUIRE(lattice, "the lattice is NULL");
    DWF_TRY(dwf_check_site_bytes(site_bytes));

    const int64_t sites = lattice->geometry.local_sites;
    dwf_field *made = new_handle(lattice, site_bytes, site_bytes);
    if (made)
        made->values = dwf_allocate(sites, (int64_t)site_bytes, "a field");
    DWF_TRY(hand_over(field, made, lattice->comm));
    dwf_team_for(&lattice->team, sites, zero_sites, *field);
    return DWF_OK;
}

dwf_status dwf_field_create_links(dwf_field **field, dwf_gauge *gauge, int mu)
{
    DWF_REQUIRE(field, "the place for the new field is NULL");
    *field = NULL;
    DWF_REQUIRE(gauge, "the gauge field is NULL");
    DWF_REQUIRE(mu >= 0 && mu < 4, "direction %d: it must be from 0 to 3", mu);

    dwf_field *made = new_handle(gauge->lattice, sizeof(dwf_link), sizeof *gauge->links);
    if (made) {
        made->gauge = dwf_gauge_retain(gauge);
        made->values = (char *)&gauge->links[0][mu];
    }
    return hand_over(field, made, gauge->lattice->comm);
}

void dwf_field_destroy(dwf_field *field)
{
    if (!field)
        return;
    if (field->gauge)
        dwf_gauge_destroy(field->gauge);
    else
        dwf_free(field->values);
    dwf_lattice_destroy(field->lattice);
    dwf_field_let_go(field);
}

dwf_field_info dwf_field_describe(const dwf_field *field)
{
    return (dwf_field_info){.lattice = field->lattice,
                            .site_bytes = field->site_bytes,
                            .stride = field->stride,
                            .version = dwf_field_version(field)};
}

const void *dwf_field_values(const dwf_field *field)
{
    return field->values;
}

void *dwf_field_edit(dwf_field *field)
{
    /* Writing one direction does not mend links that a failed read has spoilt. */
    if (field->gauge)
        field->gauge->version++;
    else
        field->version++;
    return field->values;
}
