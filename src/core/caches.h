/* The sizes of this processor's caches. */
#ifndef DWF_CORE_CACHES_H
#define DWF_CORE_CACHES_H

#include "dwf/base.h"

/* One core's share, in bytes. */
typedef struct dwf_caches {
    int64_t level2, level3;
} dwf_caches;

dwf_caches dwf_caches_per_core(void);

#endif
