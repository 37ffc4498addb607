#include "runner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/fields.h"

json_t *json_of(outcome run)
{
    json_t *object = json_loads(assert_exit(run, 0).out, JSON_REJECT_DUPLICATES, NULL);
    assert_true(json_is_object(object));
    return object;
}

json_t *member(json_t *root, const char *format, ...)
{
    char path[256], *rest = path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    for (const char *step; (step = strsep(&rest, "/"));) {
        root = json_is_array(root) ? json_array_get(root, strtoul(step, NULL, 10))
                                   : json_object_get(root, step);
        if (!root)
            fail_msg("there is no member '%s' on the way to %s", step, format);
    }
    return root;
}

double number_in(const json_t *number)
{
    assert_true(json_is_number(number));
    return json_number_value(number);
}

void assert_near(double value, double expected, double relative_tolerance)
{
    if (!(scaled_difference(value - expected, expected) <= relative_tolerance))
        fail_msg("%.17g is not %.17g", value, expected);
}

int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

void flip_last_bit(const char *path)
{
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    fseek(file, -1, SEEK_END);
    int last = fgetc(file);
    fseek(file, -1, SEEK_END);
    fputc(last ^ 1, file);
    assert_int_equal(fclose(file), 0);
}

dwf_gauge *fixture_links(const int dims[4], uint64_t seed, double eps)
{
    dwf_lattice *lattice;
    dwf_gauge *gauge;
    dwf_lattice_params params = {.dims = {dims[0], dims[1], dims[2], dims[3]}};
    assert_int_equal(dwf_lattice_create(&lattice, &params), DWF_OK);
    assert_int_equal(dwf_gauge_create(&gauge, lattice), DWF_OK);
    assert_int_equal(fill_gauge(gauge, seed, eps), DWF_OK);
    dwf_lattice_destroy(lattice);
    return gauge;
}

void write_links(const char *path, dwf_gauge *gauge)
{
    dwf_write_options options = {.overwrite = true};
    assert_int_equal(dwf_gauge_write(gauge, path, &options, NULL), DWF_OK);
    dwf_gauge_destroy(gauge);
}

void write_fixture_links(const char *path, const int dims[4], uint64_t seed, double eps)
{
    write_links(path, fixture_links(dims, seed, eps));
}

void need_shared(const char *path)
{
    char *whole = format_text("%s/%s", DWF_SHARED_DIR, path);
    bool exists = access(whole, R_OK) == 0;
    free(whole);
    if (!exists) {
        print_message("skipped: DWF_SHARED_DIR has no %s\n", path);
        skip();
    }
}
