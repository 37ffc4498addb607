/* Attaching to the host's QMP. The library has this call where DWF_HAVE_QMP is 1. */
#ifndef DWF_QMP_H
#define DWF_QMP_H

#include "dwf/comm.h"

/* Collective over QMP's default communicator. The library works on a private copy, so no message
 * of the host's can meet one of its own. The host starts QMP, asking for QMP_THREAD_FUNNELED or
 * more, and finalises it. If the host has declared a logical topology, its first four dimensions
 * are the rank grid in x, y, z and t, and each rank keeps its coordinates. One with fewer is
 * ignored, and one that splits a fifth is refused. */
DWF_API dwf_status dwf_comm_create_qmp(dwf_comm **comm);

#endif
