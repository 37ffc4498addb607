#include "binding.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/parse.h"
#include "subset.h"
#include "timing.h"

typedef struct thread_place {
    char host[128];  /* empty for a thread that this rank does not have */
    cpu_set_t cores; /* that it may run on, each as its first CPU */
} thread_place;

/* `stride` places for each rank. */
typedef struct place_table {
    thread_place *places, *mine;
    int stride, count;
} place_table;

/* The first number in one of the kernel's files on a CPU. */
static int read_topology(int cpu, const char *name, int absent)
{
    char path[128], text[32] = "";
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/topology/%s", cpu, name);
    FILE *file = fopen(path, "r");
    if (!file)
        return absent;
    const bool has_digits = fscanf(file, "%31[0-9]", text) == 1;
    fclose(file);
    int value = 0;
    return has_digits && parse_int(text, 0, CPU_SETSIZE - 1, &value) ? value : absent;
}

static void find_place(thread_place *place)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    sched_getaffinity(0, sizeof cpus, &cpus);
    gethostname(place->host, sizeof place->host - 1);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus)) {
            const int core = read_topology(cpu, "thread_siblings_list", cpu);
            CPU_SET(core, &place->cores);
        }
}

static place_table gather_places(dwf_comm *comm, int threads)
{
    place_table table = {.stride = (int)max_over_ranks(comm, threads)};
    table.count = table.stride * dwf_comm_size(comm);
    table.places = allocate(table.count, sizeof *table.places);
    table.mine = table.places + table.stride * dwf_comm_rank(comm);
    thread_place *mine = allocate(table.stride, sizeof *mine);
#pragma omp parallel num_threads(threads)
    find_place(&mine[omp_get_thread_num()]);
    require(dwf_comm_gather(comm, table.places, mine, table.stride * sizeof *mine));
    free(mine);
    return table;
}

static bool same_host(const thread_place *a, const thread_place *b)
{
    return strcmp(a->host, b->host) == 0;
}

/* Whether more threads are confined to the cores of `place` than there are such cores. */
static bool is_crowded(const place_table *table, const thread_place *place)
{
    int confined = 0;
    for (const thread_place *other = table->places; other < table->places + table->count; other++) {
        cpu_set_t both;
        CPU_OR(&both, &place->cores, &other->cores);
        confined += same_host(place, other) && CPU_EQUAL(&both, &place->cores);
    }
    return CPU_COUNT(&place->cores) > 0 && confined > CPU_COUNT(&place->cores);
}

const char *check_binding(dwf_comm *comm, int threads)
{
    static bool warned_shared, warned_unbound;
    const place_table table = gather_places(comm, threads);
    bool shared = false, unbound = false;
    for (int thread = 0; thread < threads; thread++) {
        shared |= is_crowded(&table, &table.mine[thread]);
        unbound |= CPU_COUNT(&table.mine[thread].cores) != 1;
    }
    free(table.places);

    if (max_over_ranks(comm, shared) > 0) {
        if (!warned_shared)
            notice("warning: threads share a core. Use fewer, or give each rank a core per thread "
                   "(mpirun --map-by ppr:1:socket:PE=N) and set OMP_PLACES=cores");
        warned_shared = true;
        return "shared";
    }
    if (max_over_ranks(comm, unbound) > 0) {
        if (!warned_unbound)
            notice("warning: threads are not bound to cores. Set OMP_PROC_BIND=true and "
                   "OMP_PLACES=cores");
        warned_unbound = true;
        return "unbound";
    }
    return "cores";
}

static void list_by_socket(host_view *host, const cpu_set_t *cores)
{
    int sockets[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        sockets[cpu] = CPU_ISSET(cpu, cores) ? read_topology(cpu, "physical_package_id", 0) : -1;
    for (int socket = 0; host->core_count < CPU_COUNT(cores); socket++)
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (sockets[cpu] == socket)
                host->cores[host->core_count++] = cpu;
}

host_view view_host(dwf_comm *comm, int threads)
{
    const place_table table = gather_places(comm, threads);
    host_view host = {0};
    cpu_set_t cores;
    CPU_ZERO(&cores);
    for (int i = 0; i < table.count; i++) {
        const thread_place *place = &table.places[i];
        if (!same_host(place, table.mine))
            continue;
        CPU_OR(&cores, &cores, &place->cores);
        if (place == table.mine)
            host.index = host.ranks;
        host.ranks += i % table.stride == 0;
    }
    free(table.places);
    list_by_socket(&host, &cores);
    return host;
}

void bind_threads(const host_view *host, int threads)
{
    if (host->ranks > host->core_count)
        return;
#pragma omp parallel num_threads(threads)
    {
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        CPU_SET(host->cores[host->index + omp_get_thread_num()], &cpus);
        sched_setaffinity(0, sizeof cpus, &cpus);
    }
}
