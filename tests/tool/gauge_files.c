/* dwf info and dwf convert. */
#include <math.h>
#include <string.h>

#include "runner.h"

#define REAL "'" DWF_SHARED_DIR "/gauge'/"

static void assert_same_links(json_t *found, json_t *expected, double tolerance)
{
    assert_true(json_equal(member(found, "lattice"), member(expected, "lattice")));
    assert_true(fabs(NUMBER(found, "plaquette") - NUMBER(expected, "plaquette")) <= tolerance);
    assert_true(fabs(NUMBER(found, "link_trace") - NUMBER(expected, "link_trace")) <= tolerance);
}

static void real_files_give_their_values_and_keep_them(void **state)
{
    (void)state;
    need_shared("gauge/expected.json");
    json_t *files = json_load_file(DWF_SHARED_DIR "/gauge/expected.json", 0, NULL), *expected;
    assert_true(json_object_size(files) > 0);
    const char *name, *outputs[] = {"copy.nersc", "copy.ildg"};
    json_object_foreach(files, name, expected)
    {
        const char *lattice = strstr(name, "bare") ? "--lattice 8x8x8x8" : "";
        json_t *found = json_of(run_shell(DWF "info " REAL "%s --json %s", name, lattice));
        assert_same_links(found, expected, 1e-12);
        for (int i = 0; i < 2; i++) {
            json_t *copy = json_of(run_shell(DWF "convert " REAL "%s %s --overwrite %s >&2 && " DWF
                                                 "info %s --json",
                                             name, outputs[i], lattice, outputs[i]));
            assert_same_links(copy, found, 0);
            assert_string_equal(TEXT(copy, "format"), i ? "ILDG" : "NERSC");
            json_decref(copy);
        }
        json_decref(found);
    }
    json_decref(files);
}

static void quirks_of_real_files_are_told(void **state)
{
    (void)state;
    need_shared("gauge/refuse");
    assert_refusal(run_shell(DWF "info " REAL "julia_8x8x8x8_f64_bare.ildg"), EXIT_USAGE,
                   "--lattice");
    assert_refusal(run_shell(DWF "info " REAL "refuse/julia_64sites_bare.ildg --lattice 4x4x4x4"),
                   EXIT_BAD_FILE, "36864");
    assert_refusal(run_shell(DWF "info " REAL "refuse/milc_sf_4x4x4x8_badsum.milc"), EXIT_BAD_FILE,
                   "checksum");
    assert_contains(run_shell(DWF "info " REAL "quda_8x8x8x4_f64_apbc.scidac").out,
                    "antiperiodic in t");
    outcome run = run_shell(DWF "info " REAL "openqcd_4x6x10x8_open.oqcd");
    assert_contains(run.err, "has no checksum");
    assert_contains(run.err, "240 links that are zero");
}

static void info_describes_a_file(void **state)
{
    (void)state;
    write_fixture_links("lat", (int[]){6, 2, 4, 6}, 43, 0.5);
    json_t *info = json_of(run_shell(DWF "info lat --json"));
    assert_near(NUMBER(info, "plaquette"), 0.40739484934885811, 1e-12); /* open7.txt */
    assert_near(NUMBER(info, "link_trace"), 0.79815655074852365, 1e-12);
    assert_near(NUMBER(info, "lattice/2"), 4, 0);
    assert_string_equal(TEXT(info, "precision"), "double");
    assert_string_equal(TEXT(info, "checks/checksum/verdict"), "passed");
    assert_string_equal(TEXT(info, "version"), dwf_version());
    assert_true(NUMBER(info, "su3_distance/unitarity") < 1e-14);
    outcome table = assert_exit(run_shell(DWF "info lat"), 0);
    assert_contains(table.out, "6x2x4x6");
    assert_contains(table.out, TEXT(info, "checksum"));
    json_decref(info);

    info = json_of(run_shell(DWF "convert lat small --two-rows --precision single >&2 && " DWF
                                 "info small --json"));
    assert_near(NUMBER(info, "rows"), 2, 0);
    assert_string_equal(TEXT(info, "precision"), "single");
    assert_true(NUMBER(info, "su3_distance/unitarity") > 1e-9);
    json_decref(info);
}

static void any_name_stays_text(void **state)
{
    (void)state;
    write_fixture_links("a\"\\\n\xc3\xa9", (int[]){2, 2, 2, 2}, 1, 0.5);
    write_fixture_links("b\xff", (int[]){2, 2, 2, 2}, 1, 0.5);
    json_t *utf8 = json_of(run_shell(DWF "info a* --json"));
    json_t *other = json_of(run_shell(DWF "info b* --json"));
    assert_string_equal(TEXT(utf8, "file"), "a\"\\\n\xc3\xa9");
    assert_string_equal(TEXT(other, "file"), "b?");
    json_decref(utf8);
    json_decref(other);
}

static void damaged_files_are_refused(void **state)
{
    (void)state;
    write_fixture_links("lat", (int[]){2, 2, 2, 2}, 1, 0.5);
    assert_refusal(run_shell(DWF "info absent"), EXIT_BAD_FILE, "absent");
    assert_refusal(run_shell("echo hello >text; " DWF "info text"), EXIT_BAD_FILE, "text");
    assert_refusal(run_shell("head -c -1 lat >part; " DWF "info part"), EXIT_BAD_FILE, "cut short");
    assert_refusal(run_shell(DWF "info lat --lattice 2x2x2x4"), EXIT_BAD_FILE, "2x2x2x4");
    flip_last_bit("lat");
    assert_refusal(run_shell(DWF "info lat --json"), EXIT_BAD_FILE, "checksum");
    assert_refusal(run_shell(DWF "convert lat out"), EXIT_BAD_FILE, "checksum");
    assert_refusal(run_shell(DWF "pion lat" LIGHT_WORK), EXIT_BAD_FILE, "checksum");
    assert_string_equal(run_shell("ls -A").out, "lat\npart\ntext\n");

    outcome run = run_shell(DWF "info lat --json --ignore-checks");
    assert_contains(run.err, "fails its checksum");
    json_t *info = json_of(run);
    assert_string_equal(TEXT(info, "checks/checksum/verdict"), "failed");
    json_decref(info);
}

static void nothing_is_overwritten_unasked(void **state)
{
    (void)state;
    static const char *const commands[] = {"convert lat", ("propagator lat" LIGHT_WORK),
                                           "generate --lattice 2x2x2x2 --beta 6 --sweeps 1"};
    write_fixture_links("lat", (int[]){2, 2, 2, 2}, 1, 0.5);
    for (int i = 0; i < 3; i++) {
        write_text("out", "precious");
        assert_refusal(run_shell(DWF "%s out", commands[i]), EXIT_BAD_FILE, "--overwrite");
        assert_string_equal(run_shell("cat out").out, "precious");
        assert_refusal(run_shell(DWF "%s absent/out", commands[i]), EXIT_BAD_FILE, "No such");
        assert_exit(run_shell(DWF "%s out --overwrite && ! grep -q precious out", commands[i]), 0);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(real_files_give_their_values_and_keep_them),
                                       cmocka_unit_test(quirks_of_real_files_are_told),
                                       SCRATCH_TEST(info_describes_a_file),
                                       SCRATCH_TEST(any_name_stays_text),
                                       SCRATCH_TEST(damaged_files_are_refused),
                                       SCRATCH_TEST(nothing_is_overwritten_unasked)};
    return RUN_TESTS(tests, argc, argv);
}
