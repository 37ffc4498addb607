/* How CPS and QDP++ store their fields. */
#ifndef DWF_HOSTS_H
#define DWF_HOSTS_H

#include "dwf/layout.h"

/* Links while a DiracOp exists: even sites first, and each matrix column by column. */
DWF_API dwf_layout dwf_layout_cps_links(void);

/* One checkerboard of a fermion, with s slowest. It serves the 4D and the 5D checkerboard. */
DWF_API dwf_layout dwf_layout_cps_checkerboard(void);

/* A multi1d of links or of fermions, given as one pointer for each entry. `site_table` has QDP++'s
 * index of each lexicographic site, and is borrowed. */
DWF_API dwf_layout dwf_layout_qdp(dwf_precision precision, const int64_t *site_table);

#endif
