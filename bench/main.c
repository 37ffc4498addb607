/* dwf-bench: times libdwf through its public interface (docs/benchmark.md). */
#include <sys/resource.h>

#include "prediction.h"
#include "report.h"
#include "settings.h"
#include "subset.h"
#include "sweep.h"
#include "timing.h"

static void print_json(const json_t *object)
{
    char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    print("%s\n", text);
    free(text);
}

static json_t *largest_resident_bytes(dwf_comm *comm)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return json_integer((json_int_t)max_over_ranks(comm, 1024.0 * (double)usage.ru_maxrss));
}

static void time_operations(const bench_settings *settings)
{
    json_t *sweep = run_sweep(settings), *results = json_object_get(sweep, "results");
    json_t *output = settings->sweep == SWEEP_NONE ? json_array_get(results, 0) : sweep;
    json_object_set_new(output, "resident_bytes",
                        largest_resident_bytes(settings->config.lattice.comm));
    if (settings->json)
        print_json(output);
    else
        print_results(results);
    json_decref(sweep);
}

static void run_model(const bench_settings *settings)
{
    json_t *model = settings->model.check ? check_prediction(settings) : predict_scaling(settings);
    if (settings->json)
        print_json(model);
    else
        print_model(model);
    json_decref(model);
}

int main(int argc, char **argv)
{
    const bench_settings settings = read_settings(argc, argv);
    if (settings.model.predict || settings.model.check)
        run_model(&settings);
    else
        time_operations(&settings);
    program_exit(EXIT_SUCCESS);
}
