/* dwf-bench under mpirun, on two ranks. */
#include "runner.h"

/* Open MPI itself leaks. */
#define LAUNCH "LSAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1 " TWO_RANKS
#define SMALL "--comm mpi --lattice 4x4x4x8 --ls 4 --rounds 1 "

static void figures_are_global_and_printed_once(void **state)
{
    (void)state;
    json_t *result = bench_json(LAUNCH, SMALL "--op hop --ranks 1x1x1x2");
    assert_member(result, "ranks", "1x1x1x2");
    assert_close(get_number(result, "flops"), 1320 * 256 * 4);
    assert_close(get_number(result, "sent_bytes"), 2 * 32 * 4 * 48);
    assert_close(get_number(result, "sent_messages"), 1);
    assert_true(get_number(result, "pack_seconds") > 0 &&
                get_number(result, "boundary_seconds") > 0);
    json_decref(result);
}

static void errors_end_every_rank(void **state)
{
    (void)state;
    assert_refusal(run_bench(LAUNCH, SMALL "--sweep weak --ranks 1x1x1x2"), EXIT_USAGE,
                   "leave out --ranks");
    /* The second rank is asleep when the first one fails. */
    assert_refusal(run_bench(LAUNCH, SMALL "--sweep strong --gauge absent.nersc"), EXIT_BAD_FILE,
                   "absent.nersc");
}

static void assert_shape(const json_t *result, const char *lattice, int processes, int threads)
{
    assert_member(result, "lattice", lattice);
    assert_close(get_number(result, "processes"), processes);
    assert_close(get_number(result, "threads"), threads);
}

/* The model's bytes and messages are the library's, on each of the four grids. */
static void assert_same_traffic(const json_t *check)
{
    for (int i = 0; i < 8; i += 2) {
        const json_t *predicted = result_at(check, i, 8), *measured = result_at(check, i + 1, 8);
        assert_member(predicted, "source", "predicted");
        assert_member(measured, "source", "measured");
        assert_member(measured, "ranks", json_string_value(json_object_get(predicted, "ranks")));
        assert_close(get_number(predicted, "sent_bytes"), get_number(measured, "sent_bytes"));
        assert_close(get_number(predicted, "sent_messages"), get_number(measured, "sent_messages"));
    }
}

static void sweeps_use_some_of_the_ranks(void **state)
{
    (void)state;
    json_t *sweeps[] = {bench_json(LAUNCH, SMALL "--sweep strong"),
                        bench_json(LAUNCH, SMALL "--sweep weak --op cg"),
                        bench_json(LAUNCH, SMALL "--sweep ranks"),
                        bench_json(LAUNCH, SMALL "--check-model --memory-gbs 10 --ls 6")};
    assert_shape(result_at(sweeps[0], 0, 2), "4x4x4x8", 1, 1);
    assert_shape(result_at(sweeps[0], 1, 2), "4x4x4x8", 2, 1);
    assert_close(get_number(result_at(sweeps[0], 1, 2), "efficiency"),
                 get_number(result_at(sweeps[0], 0, 2), "seconds") /
                     get_number(result_at(sweeps[0], 1, 2), "seconds") / 2);
    assert_shape(result_at(sweeps[1], 0, 2), "4x4x4x8", 1, 1);
    assert_shape(result_at(sweeps[1], 1, 2), "4x4x4x16", 2, 1);
    assert_shape(result_at(sweeps[2], 0, 2), "4x4x4x8", 2, 1);
    assert_shape(result_at(sweeps[2], 1, 2), "4x4x4x8", 1, 2);
    assert_same_traffic(sweeps[3]);
    assert_plots(sweeps, 4, false);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(figures_are_global_and_printed_once),
                                       cmocka_unit_test(errors_end_every_rank),
                                       SCRATCH_TEST(sweeps_use_some_of_the_ranks)};
    return RUN_TESTS(tests, argc, argv);
}
