/* Files that other codes wrote, from DWF_SHARED_DIR. */
#include <jansson.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "io/harness.h"

#define FOLDER DWF_SHARED_DIR "/gauge/"

static bool has(const char *name, const char *part)
{
    return strstr(name, part) != NULL;
}

static void check_report(const char *name, const dwf_read_report *report)
{
    const bool lacks_checksum = has(name, "bare") || has(name, "foreign") || has(name, "openqcd");
    assert_int_equal(report->checksum_verdict, lacks_checksum ? DWF_NOT_CHECKED : DWF_PASSED);
    const bool has_plaquette = has(name, ".nersc") || has(name, "tmlqcd") || has(name, "openqcd");
    assert_int_equal(report->plaquette_verdict, has_plaquette ? DWF_PASSED : DWF_NOT_CHECKED);
    assert_int_equal(report->file.precision, has(name, "f32") ? DWF_SINGLE : DWF_DOUBLE);
    for (int mu = 0; mu < 4; mu++)
        assert_int_equal(report->folded_sign[mu], mu == 3 && has(name, "apbc"));
    assert_int_equal(report->zero_links, has(name, "_open.") ? 4 * 6 * 10 : 0);
    assert_int_equal(report->negative_links, 0);
    const char *format = has(name, ".oqcd") ? "openQCD" : strrchr(name, '.') + 1;
    assert_int_equal(strcasecmp(dwf_file_format_name(report->file.format), format), 0);
}

static void check_file(const char *name, json_t *expected)
{
    int dims[4], stated[4];
    double plaquette, trace;
    assert_int_equal(json_unpack(expected, "{s:[iiii], s:F, s:F}", "lattice", &dims[0], &dims[1],
                                 &dims[2], &dims[3], "plaquette", &plaquette, "link_trace", &trace),
                     0);
    char path[PATH_MAX];
    snprintf(path, sizeof path, FOLDER "%s", name);
    if (has(name, "bare")) {
        assert_refused(dwf_gauge_file_dims(test_comm(), path, stated), DWF_ERROR_ARGUMENT,
                       "no dimensions");
    } else {
        assert_done(dwf_gauge_file_dims(test_comm(), path, stated));
        assert_memory_equal(stated, dims, sizeof dims);
    }
    /* A rank's x extent must be even. */
    dwf_gauge *gauge = make_gauge_on(dims, dims[0] % 4 ? 1 : 0);
    dwf_read_report report;
    assert_done(dwf_gauge_read_with(gauge, path, NULL, &report));
    assert_near(report.plaquette, plaquette, 1e-13);
    assert_near(report.link_trace, trace, 1e-13);
    check_report(name, &report);
    double unitarity, determinant;
    assert_done(dwf_gauge_su3_distance(gauge, &unitarity, &determinant));
    assert_true(report.zero_links || determinant < 1e-5);
    dwf_gauge_destroy(gauge);
}

static void every_file_gives_its_expected_values(void **state)
{
    (void)state;
    json_t *files = json_load_file(FOLDER "expected.json", 0, NULL), *expected;
    assert_true(json_object_size(files) > 0);
    const char *name;
    json_object_foreach(files, name, expected) check_file(name, expected);
    json_decref(files);
}

static void bad_files_are_refused_by_cause(void **state)
{
    (void)state;
    dwf_gauge *gauge = make_gauge_on((int[]){4, 4, 4, 8}, 0);
    assert_refused(dwf_gauge_read(gauge, FOLDER "refuse/milc_sf_4x4x4x8_badsum.milc"),
                   DWF_ERROR_FORMAT, "checksum mismatch");
    assert_spoilt(gauge);
    dwf_gauge_destroy(gauge);
    dwf_file_info info;
    assert_refused(dwf_gauge_file_info(test_comm(), FOLDER "refuse/julia_64sites_bare.ildg",
                                       (int[]){4, 4, 4, 4}, &info),
                   DWF_ERROR_FORMAT, "wrong size");
}

int main(int argc, char **argv)
{
    if (access(FOLDER "expected.json", R_OK) != 0) {
        puts("skipped: there are no real gauge files in " FOLDER " (set DWF_SHARED_DIR)");
        return 77;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_file_gives_its_expected_values),
                                       cmocka_unit_test(bad_files_are_refused_by_cause)};
    return RUN_TESTS(tests, argc, argv);
}
