/* The four directions of a gauge field, as fields for a stencil. */
#ifndef DWF_GAUGE_LINK_FIELDS_H
#define DWF_GAUGE_LINK_FIELDS_H

#include "dwf/field.h"

/* `links` starts as NULLs, and can be destroyed after a failure. */
static inline dwf_status dwf_link_fields_create(dwf_field *links[4], const dwf_gauge *gauge)
{
    dwf_status status = DWF_OK;
    for (int mu = 0; mu < 4 && status == DWF_OK; mu++)
        status = dwf_field_create_links(&links[mu], (dwf_gauge *)gauge, mu);
    return status;
}

static inline void dwf_link_fields_destroy(dwf_field *links[4])
{
    for (int mu = 0; mu < 4; mu++)
        dwf_field_destroy(links[mu]);
}

#endif
