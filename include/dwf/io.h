/* Gauge files. The format is told from the content (docs/files.md). */
#ifndef DWF_IO_H
#define DWF_IO_H

#include "dwf/gauge.h"

/* The lattice of a file, from its header alone. */
DWF_API dwf_status dwf_gauge_file_dims(dwf_comm *comm, const char *path, int dims[4]);

/* Reads links for the lattice of `gauge`, and verifies the file's checksum and plaquette. After a
 * failure nothing can be computed from links that were read in part. */
DWF_API dwf_status dwf_gauge_read(dwf_gauge *gauge, const char *path);

#endif
