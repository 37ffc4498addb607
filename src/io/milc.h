/* MILC files whose sites are in an order of their own. */
#ifndef DWF_IO_MILC_H
#define DWF_IO_MILC_H

#include "io/header.h"
#include "lattice/geometry.h"

/* From the file's site list, the record that holds each of this rank's sites, in new memory that
 * must be freed whatever the status. Not collective. */
dwf_status dwf_milc_site_records(const dwf_input *input, const dwf_geometry *geometry,
                                 int64_t **records);

#endif
