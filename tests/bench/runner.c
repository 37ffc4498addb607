#include "runner.h"

#include <math.h>
#include <stdlib.h>

outcome run_bench(const char *launcher, const char *options)
{
    return run_shell("%s '%s' --seconds 1e-9 %s", launcher, BENCH, options);
}

json_t *bench_json(const char *launcher, const char *options)
{
    char *with_json = format_text("--json %s", options);
    const outcome run = run_bench(launcher, with_json);
    free(with_json);
    json_t *object = json_loads(assert_exit(run, 0).out, JSON_REJECT_DUPLICATES, NULL);
    assert_true(json_is_object(object));
    return object;
}

void assert_member(const json_t *object, const char *key, const char *text)
{
    const char *found = json_string_value(json_object_get(object, key));
    assert_string_equal(found ? found : "(absent)", text);
}

void assert_close(double value, double expected)
{
    if (!(fabs(value - expected) <= 1e-10 * fabs(expected)))
        fail_msg("%.17g is not %.17g", value, expected);
}

const json_t *result_at(const json_t *sweep, size_t index, size_t count)
{
    const json_t *results = json_object_get(sweep, "results");
    assert_int_equal(json_array_size(results), count);
    return json_array_get(results, index);
}

void assert_plots(json_t *const *objects, int count, bool as_roofline)
{
    for (int i = 0; i < count; i++) {
        char *path = format_text("%d.json", i);
        assert_int_equal(json_dump_file(objects[i], path, 0), 0);
        json_decref(objects[i]);
        free(path);
    }
    const char *python = python_with_matplotlib();
    assert_exit(
        run_shell("%s '%s' *.json %s", python, PLOT_SCRIPT, as_roofline ? "--roofline 0.png" : ""),
        0);
    for (int i = 0; i < count; i++) {
        char *path = format_text("%d.png", i);
        assert_png(path);
        free(path);
    }
}
