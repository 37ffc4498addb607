#include "lattice/fermion.h"

#include "core/memory.h"
#include "core/status.h"
#include "lattice/walk.h"

static const char *const parity_names[] = {"even", "odd", "whole"};

static dwf_status check_shape(const dwf_lattice *lattice, int ls, dwf_precision precision,
                              dwf_parity parity)
{
    DWF_REQUIRE(lattice, "the lattice is NULL");
    DWF_REQUIRE(ls >= 1 && ls <= DWF_MAX_LS, "Ls is %d, but must be from 1 to %d", ls, DWF_MAX_LS);
    DWF_REQUIRE(precision == DWF_DOUBLE || precision == DWF_SINGLE, "%d is no dwf_precision",
                (int)precision);
    DWF_REQUIRE(parity == DWF_EVEN || parity == DWF_ODD || parity == DWF_WHOLE,
                "%d is no dwf_parity", (int)parity);
    return DWF_OK;
}

dwf_fermion dwf_fermion_shape(const dwf_lattice *lattice, int ls, dwf_precision precision,
                              dwf_parity parity)
{
    const dwf_kernels *kernels = dwf_kernels_for(lattice->isa, dwf_computed_in(precision));
    const dwf_format format = dwf_format_for(kernels, ls);
    return (dwf_fermion){.lattice = (dwf_lattice *)lattice,
                         .kernels = kernels,
                         .format = precision == DWF_FIXED ? dwf_format_in_16_bits(format) : format,
                         .precision = precision,
                         .parity = parity};
}

static int64_t sites_held(const dwf_fermion *field)
{
    return field->lattice->geometry.local_sites / (field->parity == DWF_WHOLE ? 1 : 2);
}

/* A parity's scales follow its sites, and leave the next parity aligned. */
static int64_t scales_bytes(const dwf_fermion *field)
{
    const int64_t lines = (field->lattice->geometry.local_sites / 2 + 15) / 16;
    return field->precision == DWF_FIXED ? 64 * lines * (field->parity == DWF_WHOLE ? 2 : 1) : 0;
}

static int64_t bytes_held(const dwf_fermion *field)
{
    int64_t bytes = 0;
    return __builtin_mul_overflow(sites_held(field), field->format.site_bytes, &bytes)
               ? INT64_MAX
               : bytes + scales_bytes(field);
}

dwf_precision dwf_least_precision(const dwf_lattice *lattice)
{
    return dwf_kernels_for(lattice->isa, DWF_SINGLE)->run[DWF_KERNEL_PACK] ? DWF_FIXED : DWF_SINGLE;
}

float *dwf_fermion_scales(const dwf_fermion *field, int parity)
{
    const int64_t sites = field->lattice->geometry.local_sites / 2;
    return field->precision == DWF_FIXED
               ? (float *)(field->data[parity] + sites * field->format.site_bytes)
               : NULL;
}

static dwf_status allocate_fermion(dwf_fermion **made, const dwf_fermion *shape)
{
    dwf_fermion *field = *made = dwf_allocate(3, sizeof *field, "a fermion field");
    DWF_TRY(dwf_allocated(field));
    *field = dwf_fermion_shape(dwf_lattice_retain(shape->lattice), shape->format.ls,
                               shape->precision, shape->parity);
    char *data = field->precision == DWF_FIXED
                     ? dwf_allocate(1, bytes_held(field), "a solver's field")
                     : dwf_allocate(sites_held(field), field->format.site_bytes, "a fermion field");
    DWF_TRY(dwf_allocated(data));
    if (field->parity != DWF_WHOLE) {
        field->data[field->parity] = data;
        return dwf_walks_require(field->lattice);
    }
    dwf_fermion *parts = field + 1;
    parts[DWF_EVEN] = parts[DWF_ODD] = *field;
    for (dwf_parity parity = DWF_EVEN; parity <= DWF_ODD; parity++) {
        parts[parity].parity = parity;
        parts[parity].is_part = true;
        parts[parity].data[parity] = field->data[parity] = data + parity * bytes_held(field) / 2;
    }
    field->parts = parts;
    return dwf_walks_require(field->lattice);
}

static void touch_pages(const void *context, int64_t begin, int64_t end, dwf_sum *sums)
{
    (void)sums;
    const dwf_fermion *part = context;
    const int64_t page = 4096, site_bytes = part->format.site_bytes;
    for (int64_t at = begin * site_bytes; at < end * site_bytes; at += page)
        part->data[part->parity][at] = 0;
}

dwf_status dwf_fermion_create_like(dwf_fermion **field, const dwf_fermion *shape)
{
    const dwf_status status = dwf_comm_agree(shape->lattice->comm, allocate_fermion(field, shape));
    if (status != DWF_OK) {
        dwf_fermion_destroy(*field);
        *field = NULL;
        return status;
    }
    for (dwf_parity parity = DWF_EVEN; parity <= DWF_ODD; parity++)
        if (dwf_fermion_part(*field, parity))
            dwf_walk_for(shape->lattice, &shape->lattice->walks[parity], touch_pages,
                         dwf_fermion_part(*field, parity));
    return DWF_OK;
}

dwf_status dwf_fermion_create(dwf_fermion **field, dwf_lattice *lattice, int ls,
                              dwf_precision precision, dwf_parity parity)
{
    DWF_REQUIRE(field, "the place for the new field is NULL");
    *field = NULL;
    DWF_REQUIRE(lattice, "the lattice is NULL");
    const dwf_status checked = check_shape(lattice, ls, precision, parity);
    if (checked != DWF_OK)
        return dwf_comm_agree(lattice->comm, checked);
    const dwf_fermion shape = dwf_fermion_shape(lattice, ls, precision, parity);
    DWF_TRY(dwf_fermion_create_like(field, &shape));
    return dwf_fermion_zero(*field);
}

void dwf_fermion_destroy(dwf_fermion *field)
{
    if (!field || field->is_part)
        return;
    dwf_free(field->data[field->parity == DWF_ODD]);
    dwf_lattice_destroy(field->lattice);
    dwf_free(field);
}

void dwf_fermion_relabel(dwf_fermion *field, dwf_parity parity)
{
    char *data = field->data[field->parity];
    field->data[field->parity] = NULL;
    field->data[parity] = data;
    field->parity = parity;
}

dwf_fermion_info dwf_fermion_describe(const dwf_fermion *field)
{
    if (!field)
        return (dwf_fermion_info){0};
    return (dwf_fermion_info){.lattice = field->lattice,
                              .ls = field->format.ls,
                              .precision = field->precision,
                              .parity = field->parity,
                              .bytes = bytes_held(field)};
}

int64_t dwf_fermion_bytes(const dwf_lattice *lattice, int ls, dwf_precision precision,
                          dwf_parity parity)
{
    if (check_shape(lattice, ls, precision, parity) != DWF_OK)
        return 0;
    const dwf_fermion shape = dwf_fermion_shape(lattice, ls, precision, parity);
    return bytes_held(&shape);
}

dwf_fermion *dwf_fermion_part(const dwf_fermion *field, dwf_parity parity)
{
    if (!field || field->parity == parity)
        return (dwf_fermion *)field;
    return field->parts && (parity == DWF_EVEN || parity == DWF_ODD) ? &field->parts[parity] : NULL;
}

dwf_status dwf_fermion_check_pair(const dwf_fermion *a, const dwf_fermion *b, int same)
{
    DWF_REQUIRE(a && b, "a field is NULL");
    DWF_REQUIRE(a->lattice == b->lattice, "the fields belong to different lattices");
    DWF_REQUIRE(!(same & DWF_SAME_LS) || a->format.ls == b->format.ls,
                "the fields differ in Ls: %d and %d", a->format.ls, b->format.ls);
    DWF_REQUIRE(!(same & DWF_SAME_PRECISION) || a->precision == b->precision,
                "the fields differ in precision: one is single and one is double");
    DWF_REQUIRE(!(same & DWF_SAME_PARITY) || a->parity == b->parity,
                "the fields differ in parity: %s and %s", parity_names[a->parity],
                parity_names[b->parity]);
    return DWF_OK;
}

dwf_status dwf_fermion_check_apart(const dwf_fermion *out, const dwf_fermion *in)
{
    for (int parity = 0; parity < 2; parity++)
        DWF_REQUIRE(!out->data[parity] || out->data[parity] != in->data[parity],
                    "the output and the input are the same field");
    return DWF_OK;
}

char *dwf_fermion_site(const dwf_fermion *field, int64_t number)
{
    const dwf_walk *walks = field->lattice->walks;
    const int parity = walks[DWF_ODD].site_at[walks[DWF_ODD].slot_of[number / 2]] == number;
    char *data = field->data[parity];
    return data ? data + walks[parity].slot_of[number / 2] * field->format.site_bytes : NULL;
}
