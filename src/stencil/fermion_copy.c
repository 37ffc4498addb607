/* Copies between fermions and fields of any site type. */
#include "core/status.h"
#include "stencil/field.h"

/* The layout in which `field` holds the sites of `fermion`. */
static dwf_status find_layout(dwf_layout *layout, const dwf_field *field,
                              const dwf_fermion *fermion)
{
    DWF_TRY(dwf_field_check(field));
    DWF_REQUIRE(fermion, "the fermion is NULL");
    const dwf_fermion_info info = dwf_fermion_describe(fermion);
    DWF_REQUIRE(info.lattice == field->lattice,
                "the field and the fermion are on different lattices");
    const size_t doubles = info.ls * sizeof(dwf_complex[4][3]);
    DWF_REQUIRE(field->site_bytes == doubles || field->site_bytes == doubles / 2,
                "a site of the field has %zu bytes, but a fermion with Ls = %d needs %zu, or %zu "
                "in single precision",
                field->site_bytes, info.ls, doubles, doubles / 2);
    *layout = (dwf_layout){.precision = field->site_bytes == doubles ? DWF_DOUBLE : DWF_SINGLE};
    return DWF_OK;
}

dwf_status dwf_field_from_fermion(dwf_field *field, const dwf_fermion *fermion)
{
    dwf_layout layout;
    DWF_TRY(find_layout(&layout, field, fermion));
    return dwf_fermion_export(fermion, &layout, dwf_field_edit(field));
}

dwf_status dwf_field_to_fermion(const dwf_field *field, dwf_fermion *fermion)
{
    dwf_layout layout;
    DWF_TRY(find_layout(&layout, field, fermion));
    return dwf_fermion_import(fermion, &layout, field->values);
}
