/* Global access to fermions. */
#include "core/status.h"
#include "lattice/fermion.h"
#include "stencil/access.h"

#include "dwf/access.h"

static void read_site(const void *field, int32_t site, void *value)
{
    dwf_fermion_get_site(field, site, value);
}

static void write_site(void *field, int32_t site, const void *value)
{
    dwf_fermion_set_site(field, site, value);
}

static dwf_status open_store(dwf_site_store *store, const dwf_fermion *field)
{
    DWF_REQUIRE(field, "the fermion is NULL");
    const dwf_fermion_info info = dwf_fermion_describe(field);
    *store = (dwf_site_store){.lattice = info.lattice,
                              .parity = info.parity,
                              .site_bytes = info.ls * sizeof(dwf_complex[4][3]),
                              .field = (dwf_fermion *)field,
                              .read = read_site,
                              .write = write_site};
    return DWF_OK;
}

dwf_status dwf_fermion_gather(const dwf_fermion *field, int64_t count, const int (*sites)[4],
                              double *values)
{
    dwf_site_store store;
    DWF_TRY(open_store(&store, field));
    return dwf_store_gather(&store, count, sites, values);
}

dwf_status dwf_fermion_scatter(dwf_fermion *field, int64_t count, const int (*sites)[4],
                               const double *values)
{
    dwf_site_store store;
    DWF_TRY(open_store(&store, field));
    return dwf_store_deposit(&store, DWF_REPLACE, count, sites, values);
}

dwf_status dwf_fermion_add(dwf_fermion *field, int64_t count, const int (*sites)[4],
                           const double *values)
{
    dwf_site_store store;
    DWF_TRY(open_store(&store, field));
    return dwf_store_deposit(&store, DWF_ADD_DOUBLES, count, sites, values);
}
