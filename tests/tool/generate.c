/* dwf generate. */
#include <math.h>
#include <string.h>

#include "runner.h"

#define GENERATE DWF "generate --lattice 2x2x2x4 --beta 5.7 --sweeps 4 "
#define CHAIN GENERATE "--interval 3 "

static double final_plaquette(const char *options)
{
    json_t *info =
        json_of(run_shell(GENERATE "lat --overwrite %s >&2 && " DWF "info lat --json", options));
    double plaquette = NUMBER(info, "plaquette");
    json_decref(info);
    return plaquette;
}

static void only_the_parameters_decide_the_links(void **state)
{
    (void)state;
    double plaquette = final_plaquette("--threads 1");
    assert_true(final_plaquette("--threads 3") == plaquette);
    assert_true(final_plaquette("--format ildg") == plaquette);
    assert_true(final_plaquette("--seed 2") != plaquette);
    assert_true(final_plaquette("--start cold") != plaquette);
    assert_true(final_plaquette("--overrelax 1") != plaquette);
    assert_true(final_plaquette("--start cold --sweeps 0") == 1);
}

/* At strong coupling the plaquette is beta / 18 + beta^2 / 216, up to beta^4. */
static void the_plaquette_is_that_of_strong_coupling(void **state)
{
    (void)state;
    json_t *made = json_of(run_shell(DWF "generate lat --lattice 4x4x4x4 --beta 1 --sweeps 200 "
                                         "--overrelax 0 --threads 1 --json"));
    double error = NUMBER(made, "mean_plaquette/error");
    assert_true(error > 2e-4 && error < 1.5e-3); /* 1 / sqrt(18 * 1536 * 100) is 6e-4 */
    assert_true(fabs(NUMBER(made, "mean_plaquette/value") - (1 / 18. + 1 / 216.)) < 4 * error);
    assert_near(NUMBER(made, "mean_plaquette/sweeps/0"), 101, 0);

    json_t *info = json_of(run_shell(DWF "info lat --json"));
    assert_near(NUMBER(info, "plaquette"), NUMBER(made, "plaquettes/199"), 0);
    assert_string_equal(TEXT(info, "checksum"), TEXT(made, "files/0/checksum"));
    assert_near(NUMBER(info, "labels/sequence_number"), 200, 0);
    assert_contains(TEXT(info, "labels/ensemble_label"), "beta 1 seed 1 start hot overrelax 0");
    json_decref(info);
    json_decref(made);
}

static void a_chain_resumes_to_the_same_links(void **state)
{
    (void)state;
    static const char *const formats[] = {"nersc", "ildg"};
    for (int i = 0; i < 2; i++) {
        json_t *whole = json_of(run_shell(CHAIN "a%d --count 4 --json --format %s", i, formats[i]));
        assert_exit(run_shell(CHAIN "b%d --count 2 --format %s", i, formats[i]), 0);
        json_t *rest = json_of(run_shell(CHAIN "b%d --count 4 --json --format %s", i, formats[i]));
        assert_near(NUMBER(rest, "first_sweep"), 8, 0);
        assert_int_equal(json_array_size(member(rest, "files")), 2);
        assert_string_equal(TEXT(rest, "files/1/checksum"), TEXT(whole, "files/3/checksum"));
        json_decref(rest);
        json_decref(whole);
    }
    assert_string_equal(run_shell("ls b0.*").out, "b0.10\nb0.13\nb0.4\nb0.7\n");
    assert_contains(assert_exit(run_shell(CHAIN "b0 --count 4"), 0).err, "4 of 4 files exist");
}

static void a_chain_leaves_other_files_alone(void **state)
{
    (void)state;
    assert_exit(run_shell(CHAIN "lat --count 2"), 0);
    assert_refusal(run_shell(CHAIN "lat --count 3 --seed 2"), EXIT_BAD_FILE, "lat.4 exists");
    write_text("lat.13", "precious");
    assert_refusal(run_shell(CHAIN "lat --count 4"), EXIT_BAD_FILE, "lat.13 exists");
    flip_last_bit("lat.7");
    assert_refusal(run_shell(CHAIN "lat --count 3"), EXIT_BAD_FILE, "checksum");
    assert_string_equal(run_shell("ls -A").out, "lat.13\nlat.4\nlat.7\n");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {SCRATCH_TEST(only_the_parameters_decide_the_links),
                                       SCRATCH_TEST(the_plaquette_is_that_of_strong_coupling),
                                       SCRATCH_TEST(a_chain_resumes_to_the_same_links),
                                       SCRATCH_TEST(a_chain_leaves_other_files_alone)};
    return RUN_TESTS(tests, argc, argv);
}
