#include "core/caches.h"

#include <stdio.h>
#include <stdlib.h>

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

static int64_t share_per_core(const char *folder, int64_t otherwise)
{
    char kibibytes[32];
    if (!read_cpu_file(folder, "size", kibibytes, sizeof kibibytes))
        return otherwise;
    const int64_t cores =
        count_cpus(folder, "shared_cpu_list") / count_cpus("topology", "thread_siblings_list");
    return strtoll(kibibytes, NULL, 10) * 1024 / (cores > 0 ? cores : 1);
}

dwf_caches dwf_caches_per_core(void)
{
    return (dwf_caches){.level2 = share_per_core("cache/index2", 512 << 10),
                        .level3 = share_per_core("cache/index3", 2 << 20)};
}
