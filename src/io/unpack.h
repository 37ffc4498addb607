/* Links from the part of them that a file stores. */
#ifndef DWF_IO_UNPACK_H
#define DWF_IO_UNPACK_H

#include "lattice/gauge.h"

/* `rows` is as in dwf_file_info. What is stored is kept exactly, and the rest follows from SU(3).
 */
void dwf_unpack_link(dwf_link *link, const double *values, int rows);

#endif
