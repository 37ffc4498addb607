/* What happens to a sweep between writing it down and its kernels: fusing, and prefetching. */
#include "dirac/operator.h"
#include "harness/rig.h"
#include "lattice/forecast.h"
#include "lattice/traffic.h"

enum { FIELDS = 3, SLOTS = 6, MOST_STEPS = 6 };

static int draw(uint64_t *state, int count)
{
    *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (int)((*state >> 33) % count);
}

/* Random operations on FIELDS fields and on the other slots, which are temporaries if they are
 * NULL. Returns the norm of the last result; `*fused` counts the operations that vanished. */
static double run_random(const rig *r, dwf_fermion *const given[SLOTS], uint64_t seed, int *fused)
{
    dwf_sweep sweep;
    dwf_sweep_begin(&sweep, given[0]);
    dwf_fermion *slots[SLOTS], *out = NULL;
    for (int i = 0; i < SLOTS; i++)
        slots[i] = given[i] ? given[i] : dwf_sweep_temporary(&sweep, given[0]);
    for (int step = 0, set = FIELDS; step < MOST_STEPS; step++) {
        const dwf_fermion *last = out ? out : slots[0], *in = slots[draw(&seed, set)];
        dwf_terms terms = *DWF_TERMS({0.5, draw(&seed, 3) ? last : in});
        for (int more = draw(&seed, 5); more > 0; more--)
            dwf_terms_add(&terms, 1 - 0.4 * draw(&seed, 5), slots[draw(&seed, set)]);
        out = slots[set < SLOTS && draw(&seed, 2) ? set++ : draw(&seed, set)];
        if (step % 2 == 0 || draw(&seed, 4) == 0)
            dwf_block_in_sweep(r->op, &sweep, DWF_BLOCK_B_OVER_A, draw(&seed, 2), out, in);
        else
            dwf_sweep_combine(&sweep, out, &terms);
    }
    const int norm2 = dwf_sweep_norm2(&sweep, out), written = sweep.operation_count;
    assert_ok(dwf_sweep_run(&sweep));
    *fused += written - sweep.operation_count;
    return sweep.totals[norm2];
}

DEFINE_TEST(fusing_changes_no_result)
{
    const int dims[] = {2, 2, 2, 2}, lengths[] = {3, 8, 12, 16, 22, 28};
    int fused = 0, fused_without_temporaries = 0;
    for (uint64_t seed = 0; seed < 48; seed++)
        for (kernel k = {0}; next_kernel(&k);) {
            const int ls = lengths[seed % COUNT(lengths)];
            const ref_operator problem =
                make_problem(dims, seed % 5 ? standard_action(ls) : general_action(ls));
            const rig *r = make_rig(&problem, (dwf_lattice_params){.isa = k.isa, .threads = 1});
            dwf_fermion *some[SLOTS] = {0}, *all[SLOTS];
            for (int i = 0; i < SLOTS; i++) {
                all[i] = load(r->lattice, ref_fermion(dims, ls, i), k.precision, DWF_WHOLE);
                if (i < FIELDS)
                    some[i] = load(r->lattice, ref_fermion(dims, ls, i), k.precision, DWF_WHOLE);
            }
            note(ON_CASE, "seed %d", (int)seed);
            const double want = run_random(r, all, seed, &fused_without_temporaries);
            assert_near(run_random(r, some, seed, &fused), want, want * tolerance_of(k.precision));
            for (int i = 0; i < FIELDS; i++)
                assert_close(fetch(some[i]), fetch(all[i]), tolerance_of(k.precision));
        }
    assert_that(fused >= 20 && fused_without_temporaries == 0);
}

DEFINE_TEST(a_sweep_that_outgrows_a_list_does_not_run)
{
    const rig *r = standard_rig(2);
    const ref_field values = ref_fermion(standard_dims, 2, 1);
    dwf_fermion *x = load(r->lattice, values, DWF_DOUBLE, DWF_WHOLE);
    for (int list = 0; list < 3; list++) {
        dwf_sweep sweep;
        dwf_sweep_begin(&sweep, x);
        dwf_sweep_combine(&sweep, x, &(dwf_terms){0});
        for (int i = 0; i < 100; i++)
            if (list == 0)
                dwf_sweep_times_i(&sweep, x, x);
            else if (list == 1)
                dwf_sweep_temporary(&sweep, x);
            else
                dwf_sweep_share(&sweep, 1);
        assert_fails(dwf_sweep_run(&sweep), DWF_ERROR_UNSUPPORTED, "outgrew its lists");
        assert_that(same_bits(fetch(x), values));
    }
}

static bool is_forecast(const dwf_forecast *lines, int64_t step, int32_t slot, int distance)
{
    for (int64_t from = step - distance; from < step; from++)
        for (int k = 0; k < DWF_MOST_READS; k++)
            if (lines[from].reads[k] == slot)
                return true;
    return false;
}

/* The hop works out addresses from all of it, and the bulk has no halo. */
static void check_forecast(const dwf_walk *walk, const dwf_forecast *lines, int distance)
{
    bool *was_read = pool_allocate(walk->sites, sizeof *was_read);
    int64_t first_reads = 0, missed = 0;
    for (int64_t step = 0; step < walk->sites; step++) {
        for (int k = 0; k < DWF_MOST_READS; k++) {
            const int32_t read = lines[step].reads[k];
            assert_that(read == DWF_NO_READ ? k >= DWF_USUAL_READS
                        : read < 0          ? step >= walk->bulk.end
                                            : read < walk->sites);
        }
        for (int leg = 0; leg < DWF_LEGS; leg++) {
            const int32_t slot = walk->steps[step].neighbour[leg];
            if (slot >= 0 && !was_read[slot] && step >= distance) {
                first_reads++;
                missed += !is_forecast(lines, step, slot, distance);
            }
            if (slot >= 0)
                was_read[slot] = true;
        }
    }
    assert_at_most(missed, 0.02 * first_reads);
}

DEFINE_TEST(a_site_is_prefetched_before_its_first_read_in_any_order)
{
    for (dwf_order order = DWF_ORDER_LEXICOGRAPHIC; order <= DWF_ORDER_ZCURVE; order++)
        for (int ls = 4; ls <= 64; ls *= 4) {
            dwf_lattice *lattice = make_lattice(
                (int[]){8, 12, 10, 12}, (dwf_lattice_params){.comm = test_comm(), .order = order});
            lattice->caches = (dwf_caches){.level2 = 1 << 20, .level3 = 4 << 20};
            lattice->tile[0] = lattice->tile[1] = 4;
            const int64_t site_bytes =
                make_output(lattice, ls, DWF_SINGLE, DWF_ODD)->format.site_bytes;
            const dwf_forecast *lines;
            note(ON_CASE, "order %d, Ls %d", order, ls);
            assert_ok(dwf_forecast_for(lattice, DWF_EVEN, site_bytes, &lines));
            check_forecast(lattice->walks, lines, dwf_forecast_distance(site_bytes));
        }
}

DEFINE_TEST(a_crowded_socket_keeps_a_hops_fields_in_level_3)
{
    dwf_lattice *lattice = make_lattice((int[]){8, 8, 8, 8}, (dwf_lattice_params){0});
    const dwf_fermion field = dwf_fermion_shape(lattice, 8, DWF_SINGLE, DWF_ODD);
    const struct {
        int threads, socket_cores;
        bool level2_holds_level1, bypasses;
    } cases[] = {
        {1, 64, true, true}, {8, 64, true, false}, {8, 4, true, true}, {1, 64, false, false}};
    for (int i = 0; i < COUNT(cases); i++) {
        lattice->team.threads = cases[i].threads;
        lattice->caches =
            (dwf_caches){256 << 10, 8 << 20, cases[i].socket_cores, cases[i].level2_holds_level1};
        note(ON_CASE, "case %d", i);
        assert_that(dwf_traffic_streams(&field, true) == cases[i].bypasses);
        assert_that(dwf_traffic_passes(&field, true) == cases[i].bypasses);
        assert_that(!dwf_traffic_streams(&field, false));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(fusing_changes_no_result), TEST(a_sweep_that_outgrows_a_list_does_not_run),
        TEST(a_site_is_prefetched_before_its_first_read_in_any_order),
        TEST(a_crowded_socket_keeps_a_hops_fields_in_level_3)};
    return RUN_TESTS(tests, argc, argv);
}
