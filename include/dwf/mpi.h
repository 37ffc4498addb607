/* Attaching to the host's MPI. The library has this call where DWF_HAVE_MPI is 1. */
#ifndef DWF_MPI_H
#define DWF_MPI_H

#include <mpi.h>

#include "dwf/comm.h"

/* Collective over `host`. The library works on a private duplicate, so no message of the host's
 * can meet one of its own. The host starts MPI, asking for MPI_THREAD_FUNNELED or more, and
 * finalises it. If `host` is Cartesian with four dimensions, they are the rank grid in x, y, z
 * and t, and each rank keeps its coordinates. */
DWF_API dwf_status dwf_comm_create_mpi(dwf_comm **comm, MPI_Comm host);

#endif
