#include "core/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "core/status.h"

enum { LINE = 64, HUGE_PAGE = 2 << 20, CHECKED_BYTES = 64 << 20 };

/* Linux grants more than it has, and kills the process that touches it. */
static bool exceeds_free_memory(int64_t bytes)
{
    FILE *file = fopen("/proc/meminfo", "r");
    if (!file)
        return false;
    int64_t kibibytes = 0;
    char line[128];
    while (fgets(line, sizeof line, file))
        if (strstr(line, "MemAvailable:") || strstr(line, "SwapFree:"))
            kibibytes += strtoll(strchr(line, ':') + 1, NULL, 10);
    fclose(file);
    return kibibytes > 0 && bytes / 1024 > kibibytes;
}

/* Large arrays start at different offsets into their pages, so that the same site of each does
 * not fall into the same cache set. */
static size_t stagger(const void *block)
{
    return LINE * (1 + (uintptr_t)block / HUGE_PAGE * 0x9E3779B97F4A7C15ULL / (1ULL << 54));
}

void *dwf_allocate(int64_t count, int64_t size, const char *what)
{
    int64_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes < 0) {
        dwf_set_message("out of memory: %s needs %.3g bytes", what, (double)count * (double)size);
        return NULL;
    }
    const bool is_large = bytes >= HUGE_PAGE / 2;
    /* A leak checker would lose an empty array, whose address is the end of its block. */
    const size_t padded = (size_t)(bytes ? bytes : 1) + (is_large ? 1024 * LINE : LINE);
    const size_t total = is_large ? (padded + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE : padded;
    void *block = NULL;
    if ((bytes >= CHECKED_BYTES && exceeds_free_memory(bytes)) ||
        posix_memalign(&block, is_large ? HUGE_PAGE : LINE, total) != 0) {
        dwf_set_message("out of memory: %s needs %" PRId64 " bytes (%.1f GiB) on this rank", what,
                        bytes, (double)bytes / (1 << 30));
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (is_large)
        madvise(block, total, MADV_HUGEPAGE);
#endif
    void **memory = (void **)((char *)block + (is_large ? stagger(block) : LINE));
    memory[-1] = block;
    return memory;
}

void *dwf_allocate_zeroed(int64_t count, int64_t size, const char *what)
{
    void *memory = dwf_allocate(count, size, what);
    return memory ? memset(memory, 0, (size_t)(count * size)) : NULL;
}

void dwf_free(void *memory)
{
    if (memory)
        free(((void **)memory)[-1]);
}
