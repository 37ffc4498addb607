/* Memory that fails with a message. */
#ifndef DWF_CORE_MEMORY_H
#define DWF_CORE_MEMORY_H

#include "dwf/base.h"

/* Room for `count` items of `size` bytes, aligned to 64 bytes, and on huge pages if it is large.
 * It is not touched, so that the thread that will use a page can be the first to write it.
 * On failure returns NULL, with a message that names `what` and the bytes needed. */
void *dwf_allocate(int64_t count, int64_t size, const char *what);

/* The same, filled with zeros by the calling thread. */
void *dwf_allocate_zeroed(int64_t count, int64_t size, const char *what);

void dwf_free(void *memory);

/* The status of an allocation that returned `memory`. */
static inline dwf_status dwf_allocated(const void *memory)
{
    return memory ? DWF_OK : DWF_ERROR_MEMORY;
}

#endif
