/* This processor's caches. */
#ifndef DWF_CORE_CACHES_H
#define DWF_CORE_CACHES_H

#include "dwf/base.h"

typedef struct dwf_caches {
    int64_t level2, level3; /* one core's share, in bytes */
    int socket_cores;
    /* Then a non-temporal prefetch is not lost if it drops out of L1 before its use. */
    bool level2_holds_level1;
} dwf_caches;

dwf_caches dwf_caches_per_core(void);

#endif
