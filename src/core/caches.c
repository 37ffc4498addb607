#include "core/caches.h"

#include <stdio.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

/* sysconf will not do: it has no sharing, and gives a whole socket's L3 where a core sees a part.
 */
static bool read_cpu_file(const char *folder, const char *name, char *text, int size)
{
    char path[128];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/%s/%s", folder, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const bool was_read = fgets(text, size, file) != NULL;
    fclose(file);
    return was_read;
}

/* Counts a list such as "0-7,64-71". */
static int64_t count_cpus(const char *folder, const char *name)
{
    char list[1024];
    int64_t count = 0;
    if (read_cpu_file(folder, name, list, sizeof list))
        for (char *next = list;; next++) {
            const long first = strtol(next, &next, 10);
            count += (*next == '-' ? strtol(next + 1, &next, 10) : first) - first + 1;
            if (*next != ',')
                break;
        }
    return count > 0 ? count : 1;
}

static int64_t count_cores(const char *folder, const char *name)
{
    const int64_t cores = count_cpus(folder, name) / count_cpus("topology", "thread_siblings_list");
    return cores > 0 ? cores : 1;
}

static int64_t share_per_core(const char *folder, int64_t otherwise)
{
    char kibibytes[32];
    if (!read_cpu_file(folder, "size", kibibytes, sizeof kibibytes))
        return otherwise;
    return strtoll(kibibytes, NULL, 10) * 1024 / count_cores(folder, "shared_cpu_list");
}

/* Each maker describes its caches in one of these leaves, and both in the same way. */
static bool level2_holds_level1(void)
{
#ifdef __x86_64__
    const unsigned leaves[] = {4, 0x8000001D}, level2 = 2, is_inclusive = 2;
    for (int i = 0; i < 2; i++) {
        unsigned kind = 0, ways = 0, sets = 0, flags = 0;
        if (__get_cpuid_count(leaves[i], level2, &kind, &ways, &sets, &flags) &&
            (kind >> 5 & 7) == level2)
            return flags & is_inclusive;
    }
#endif
    return false;
}

dwf_caches dwf_caches_per_core(void)
{
    return (dwf_caches){.level2 = share_per_core("cache/index2", 512 << 10),
                        .level3 = share_per_core("cache/index3", 2 << 20),
                        .socket_cores = (int)count_cores("topology", "core_siblings_list"),
                        .level2_holds_level1 = level2_holds_level1()};
}
