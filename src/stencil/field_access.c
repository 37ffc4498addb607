/* Global access to fields of any site type. */
#include <string.h>

#include "core/status.h"
#include "stencil/access.h"
#include "stencil/field.h"

#include "dwf/access.h"

static void read_site(const void *handle, int32_t site, void *value)
{
    const dwf_field *field = handle;
    memcpy(value, field->values + site * field->stride, field->site_bytes);
}

static void write_site(void *handle, int32_t site, const void *value)
{
    dwf_field *field = handle;
    memcpy(field->values + site * field->stride, value, field->site_bytes);
}

static dwf_status open_store(dwf_site_store *store, const dwf_field *field)
{
    DWF_TRY(dwf_field_check(field));
    *store = (dwf_site_store){.lattice = field->lattice,
                              .parity = DWF_WHOLE,
                              .site_bytes = field->site_bytes,
                              .field = (dwf_field *)field,
                              .read = read_site,
                              .write = write_site};
    return DWF_OK;
}

dwf_status dwf_field_gather(const dwf_field *field, int64_t count, const int (*sites)[4],
                            void *values)
{
    dwf_site_store store;
    DWF_TRY(open_store(&store, field));
    return dwf_store_gather(&store, count, sites, values);
}

dwf_status dwf_field_scatter(dwf_field *field, int64_t count, const int (*sites)[4],
                             const void *values)
{
    dwf_site_store store;
    DWF_TRY(open_store(&store, field));
    dwf_field_edit(field);
    return dwf_store_deposit(&store, DWF_REPLACE, count, sites, values);
}

dwf_status dwf_field_add(dwf_field *field, dwf_precision reals, int64_t count,
                         const int (*sites)[4], const void *values)
{
    dwf_site_store store;
    DWF_TRY(open_store(&store, field));
    DWF_REQUIRE(reals == DWF_DOUBLE || reals == DWF_SINGLE, "%d is no dwf_precision", (int)reals);
    const size_t real_bytes = reals == DWF_DOUBLE ? sizeof(double) : sizeof(float);
    DWF_REQUIRE(store.site_bytes % real_bytes == 0,
                "a site of %zu bytes is no array of reals of %zu bytes", store.site_bytes,
                real_bytes);
    dwf_field_edit(field);
    return dwf_store_deposit(&store, reals == DWF_DOUBLE ? DWF_ADD_DOUBLES : DWF_ADD_FLOATS, count,
                             sites, values);
}
