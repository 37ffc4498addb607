/* The ranks that share a lattice. dwf/mpi.h and dwf/qmp.h make one from the host's own.
 * NULL stands for a single process everywhere. */
#ifndef DWF_COMM_H
#define DWF_COMM_H

#include "dwf/base.h"

typedef struct dwf_comm dwf_comm;

/* The last reference, which may be a lattice's, must go before MPI or QMP is finalised. */
DWF_API void dwf_comm_destroy(dwf_comm *comm);

DWF_API int dwf_comm_rank(const dwf_comm *comm);
DWF_API int dwf_comm_size(const dwf_comm *comm);

/* "none", "mpi" or "qmp" */
DWF_API const char *dwf_comm_name(const dwf_comm *comm);

DWF_API dwf_status dwf_comm_barrier(dwf_comm *comm);

/* Copies `bytes` bytes from rank `root` to all others. */
DWF_API dwf_status dwf_comm_broadcast(dwf_comm *comm, void *data, size_t bytes, int root);

/* Gives every rank the `bytes` bytes of each, in rank order. */
DWF_API dwf_status dwf_comm_gather(dwf_comm *comm, void *all, const void *mine, size_t bytes);

/* Returns the status of the lowest rank that failed, and gives every rank that one's message. */
DWF_API dwf_status dwf_comm_agree(dwf_comm *comm, dwf_status mine);

#endif
