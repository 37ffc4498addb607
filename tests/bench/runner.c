#include "runner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_BYTES = 1 << 16 };

static void read_all(FILE *file, char text[OUTPUT_BYTES])
{
    assert_non_null(file);
    text[fread(text, 1, OUTPUT_BYTES - 1, file)] = '\0';
    assert_true(feof(file));
}

/* Frees the command. */
static outcome run_shell(char *command)
{
    static char out[OUTPUT_BYTES], err[OUTPUT_BYTES];
    FILE *errors = tmpfile();
    assert_non_null(errors);
    char *line = format_text("%s 2>/dev/fd/%d", command, fileno(errors));
    FILE *pipe = popen(line, "r");
    free(line);
    free(command);
    read_all(pipe, out);
    const int status = pclose(pipe);
    read_all(errors, err);
    fclose(errors);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, out, err};
}

outcome run_bench(const char *launcher, const char *options)
{
    return run_shell(format_text("%s '%s' --seconds 1e-9 %s", launcher, BENCH, options));
}

static void assert_code(const outcome *run, int code)
{
    if (run->code != code)
        fail_msg("exit code %d, not %d; stderr: %s", run->code, code, run->err);
}

json_t *bench_json(const char *launcher, const char *options)
{
    char *with_json = format_text("--json %s", options);
    const outcome run = run_bench(launcher, with_json);
    free(with_json);
    assert_code(&run, 0);
    json_t *object = json_loads(run.out, JSON_REJECT_DUPLICATES, NULL);
    assert_true(json_is_object(object));
    return object;
}

void assert_refused(const char *launcher, const char *options, int code, const char *cause)
{
    const outcome run = run_bench(launcher, options);
    assert_code(&run, code);
    assert_string_equal(run.out, "");
    assert_contains(run.err, cause);
    assert_null(strstr(strstr(run.err, cause) + 1, cause));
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

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("'%s' is not in: %s", part, text);
}

const json_t *result_at(const json_t *sweep, size_t index, size_t count)
{
    const json_t *results = json_object_get(sweep, "results");
    assert_int_equal(json_array_size(results), count);
    return json_array_get(results, index);
}

/* Debian's own Python has Debian's matplotlib, even where another one comes first in PATH. */
static const char *find_python(void)
{
    static const char *const pythons[] = {"/usr/bin/python3", "python3"};
    for (int i = 0; i < 2; i++)
        if (run_shell(format_text("%s -c 'import matplotlib'", pythons[i])).code == 0)
            return pythons[i];
    return NULL;
}

static void assert_png(const char *folder, int number)
{
    char *path = format_text("%s/%d.png", folder, number), signature[5] = "";
    FILE *file = fopen(path, "rb");
    free(path);
    assert_non_null(file);
    assert_int_equal(fread(signature, 1, 4, file), 4);
    fclose(file);
    assert_string_equal(signature, "\x89PNG");
}

void assert_plots(json_t *const *objects, int count, bool as_roofline)
{
    char folder[] = "plots-XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (int i = 0; i < count; i++) {
        char *path = format_text("%s/%d.json", folder, i);
        assert_int_equal(json_dump_file(objects[i], path, 0), 0);
        json_decref(objects[i]);
        free(path);
    }
    const char *python = find_python();
    if (python) {
        const outcome run =
            run_shell(format_text("cd %s && %s '%s' *.json %s", folder, python, PLOT_SCRIPT,
                                  as_roofline ? "--roofline 0.png" : ""));
        assert_code(&run, 0);
        for (int i = 0; i < (as_roofline ? 1 : count); i++)
            assert_png(folder, i);
    }
    run_shell(format_text("rm -r %s", folder));
    if (!python) {
        print_message("skipped the plots: no Python here has matplotlib\n");
        skip();
    }
}
