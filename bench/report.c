#include "report.h"

#include "common/program.h"
#include "result.h"
#include "table.h"

#define AS_IT_IS(name)                                                                             \
    {                                                                                              \
        .key = #name, .title = #name                                                               \
    }

static const table_column SETTINGS[] = {AS_IT_IS(op),
                                        AS_IT_IS(adjoint),
                                        AS_IT_IS(lattice),
                                        AS_IT_IS(ls),
                                        AS_IT_IS(precision),
                                        AS_IT_IS(gauge),
                                        AS_IT_IS(zmobius),
                                        AS_IT_IS(mass),
                                        AS_IT_IS(m5),
                                        AS_IT_IS(b),
                                        AS_IT_IS(c),
                                        AS_IT_IS(tolerance),
                                        AS_IT_IS(shifts),
                                        AS_IT_IS(isa),
                                        AS_IT_IS(schedule),
                                        AS_IT_IS(order),
                                        AS_IT_IS(prefetch),
                                        AS_IT_IS(streaming),
                                        AS_IT_IS(comm),
                                        AS_IT_IS(processes),
                                        AS_IT_IS(ranks),
                                        AS_IT_IS(overlap),
                                        AS_IT_IS(threads),
                                        AS_IT_IS(binding),
                                        {0}};

static const table_column SPEEDS[] = {{"seconds", "ms", 1e3, 3},
                                      {"spread", "spread %", 100, 0},
                                      {"gflops", "GF/s", 1, 1},
                                      {"fma_share", "% FMA", 100, 0},
                                      {"bytes_per_site", "B/site", 1, 0},
                                      {"gbs", "GB/s", 1, 1},
                                      {"bandwidth_share", "% memory", 100, 0},
                                      {"efficiency", "efficiency", 1, 2},
                                      {"memcpy_ratio", "memcpys", 1, 2},
                                      AS_IT_IS(iterations),
                                      AS_IT_IS(residual),
                                      {0}};

static const table_column PEAKS[] = {
    {"peak_gflops", "peak GF/s", 1, 1}, {"peak_gbs", "peak GB/s", 1, 1}, {0}};

static const table_column BREAKDOWN[] = {{"pack_seconds", "pack ms", 1e3, 3},
                                         {"bulk_seconds", "bulk ms", 1e3, 3},
                                         {"wait_seconds", "wait ms", 1e3, 3},
                                         {"boundary_seconds", "boundary ms", 1e3, 3},
                                         {"sent_bytes", "bytes sent", 1, 0},
                                         {"sent_messages", "messages", 1, 0},
                                         {0}};

static int append_columns(table_column *columns, int count, const table_column *more)
{
    while ((columns[count] = *more++).key)
        count++;
    return count;
}

static bool any_row_exceeds(const json_t *rows, const char *key, double value)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (get_number(json_array_get(rows, i), key) > value)
            return true;
    return false;
}

void print_results(const json_t *results)
{
    table_column columns[MAX_COLUMNS];
    const int labels = print_constants(results, SETTINGS, columns);
    const int speeds = append_columns(columns, labels, SPEEDS);
    columns[speeds + print_constants(results, PEAKS, columns + speeds)] = (table_column){0};
    print_table(results, columns);
    if (any_row_exceeds(results, "sent_messages", 0)) {
        append_columns(columns, labels, BREAKDOWN);
        print_table(results, columns);
    }
    print("\nEach result passed its check.\n");
}

void print_model(json_t *model)
{
    static const table_column inputs[] = {AS_IT_IS(lattice),
                                          AS_IT_IS(ls),
                                          AS_IT_IS(precision),
                                          {.key = "latency_us", .title = "latency in us"},
                                          {.key = "network_gbits", .title = "network Gb/s"},
                                          {"memory_gbs", "memory GB/s", 1, 1},
                                          {0}};
    static const table_column grids[] = {AS_IT_IS(source), AS_IT_IS(nodes), AS_IT_IS(ranks), {0}};
    static const table_column rates[] = {{.key = "local_lattice", .title = "local lattice"},
                                         {"node_gflops", "node GF/s", 1, 1},
                                         {"seconds", "ms", 1e3, 3},
                                         {"gflops", "GF/s", 1, 1},
                                         {"efficiency", "efficiency", 1, 2},
                                         {"over_predicted", "time / predicted", 1, 2},
                                         AS_IT_IS(dominant),
                                         {0}};
    const json_t *results = json_object_get(model, "results");
    json_t *header = json_pack("[O]", model);
    table_column columns[MAX_COLUMNS];
    print("A PREDICTION of the hop, from a model with one rank on each node.\n");
    print_constants(header, inputs, columns);
    json_decref(header);

    const int labels = append_columns(columns, 0, grids);
    append_columns(columns, labels, rates);
    print_table(results, columns);
    append_columns(columns, labels, BREAKDOWN);
    print_table(results, columns);
}
