/* Bad input gets a status, and a message that names the cause. */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "harness/solves.h"

DEFINE_TEST(lattice_params)
{
#define GOOD .dims = { 4, 4, 4, 4 }
    const struct {
        dwf_lattice_params params;
        const char *words;
    } cases[] = {{{.dims = {0}}, "x extent is 0"},
                 {{.dims = {5, 4, 4, 4}}, "x extent is 5"},
                 {{.dims = {4, 5, 4, 4}}, "y extent is 5"},
                 {{.dims = {4, 4, -2, 4}}, "z extent is -2"},
                 {{.dims = {4, 4, 4, 1}}, "t extent is 1"},
                 {{.dims = {4, 4, 4, DWF_MAX_EXTENT + 2}}, "16384"},
                 {{GOOD, .ranks = {1, 1, 2, 2}}, "4 ranks"},
                 {{GOOD, .ranks = {0, -1}}, "ranks"},
                 {{GOOD, .rank_coords = (int[]){0, 0, 1, 0}}, "coordinates"},
                 {{GOOD, .threads = -1}, "threads"},
                 {{GOOD, .ls = -1}, "Ls"},
                 {{GOOD, .isa = 9}, "isa"},
                 {{GOOD, .schedule = 9}, "schedule"},
                 {{GOOD, .order = -1}, "order"},
                 {{GOOD, .overlap = 9}, "overlap"},
                 {{GOOD, .prefetch = 9}, "prefetch"},
                 {{GOOD, .streaming = 9}, "streaming"},
                 {{GOOD, .reserved = {[7] = 1}}, "from zeros"}};
    dwf_lattice *lattice = NULL;
    for (int i = 0; i < COUNT(cases); i++)
        assert_refused(dwf_lattice_create(&lattice, &cases[i].params), cases[i].words);
    assert_refused(dwf_lattice_create(&lattice, NULL), "NULL");
    assert_refused(dwf_lattice_create(NULL, &(dwf_lattice_params){GOOD}), "NULL");
    for (dwf_isa isa = DWF_ISA_AVX2; isa <= DWF_ISA_AVX512; isa++)
        if (!dwf_isa_available(isa))
            assert_fails(dwf_lattice_create(&lattice, &(dwf_lattice_params){GOOD, .isa = isa}),
                         DWF_ERROR_UNSUPPORTED, "AVX");
    assert_null(lattice);
#undef GOOD
}

DEFINE_TEST(defaults_are_settled_and_choices_are_kept)
{
    dwf_lattice_info info = dwf_lattice_describe(standard_rig(1)->lattice);
    assert_that(dwf_isa_available(info.isa) && info.isa != DWF_ISA_DEFAULT);
    assert_that(info.isa == DWF_ISA_AVX512 || !dwf_isa_available(info.isa + 1));
    assert_that(info.schedule && info.order && info.prefetch && info.overlap == DWF_OVERLAP_JOINED);
    const dwf_lattice_params params = {.threads = 5,
                                       .isa = DWF_ISA_PORTABLE,
                                       .schedule = DWF_SCHEDULE_OUTER,
                                       .order = DWF_ORDER_ZCURVE,
                                       .overlap = DWF_OVERLAP_NONE,
                                       .prefetch = DWF_SWITCH_OFF,
                                       .streaming = DWF_SWITCH_ON};
    info = dwf_lattice_describe(make_lattice(standard_dims, params));
    assert_that(info.threads == 5 && info.isa == params.isa && info.schedule == params.schedule);
    assert_that(info.order == params.order && info.overlap == params.overlap);
    assert_that(info.prefetch == params.prefetch && info.streaming == params.streaming);
}

DEFINE_TEST(new_fields)
{
    dwf_lattice *lattice = standard_rig(1)->lattice;
    dwf_fermion *field = NULL;
    assert_refused(dwf_fermion_create(&field, lattice, 0, DWF_DOUBLE, DWF_ODD), "Ls");
    assert_refused(dwf_fermion_create(&field, lattice, DWF_MAX_LS + 1, DWF_DOUBLE, DWF_ODD), "256");
    assert_refused(dwf_fermion_create(&field, lattice, 8, 2, DWF_ODD), "precision");
    assert_refused(dwf_fermion_create(&field, lattice, 8, DWF_DOUBLE, 3), "parity");
    assert_refused(dwf_fermion_create(&field, NULL, 8, DWF_DOUBLE, DWF_ODD), "NULL");
    assert_refused(dwf_fermion_create(NULL, lattice, 8, DWF_DOUBLE, DWF_ODD), "NULL");
    assert_ok(dwf_fermion_create(&field, lattice, 3, DWF_SINGLE, DWF_WHOLE));
    assert_that(same_bits(fetch(field), ref_zero(standard_dims, 3, REF_SPINOR)));
    dwf_fermion_destroy(field);

    dwf_gauge *gauge = NULL;
    assert_refused(dwf_gauge_create(&gauge, NULL), "NULL");
    assert_ok(dwf_gauge_create(&gauge, lattice));
    assert_close(fetch_links(gauge), ref_links(standard_dims, 0, 0), 0);
    dwf_gauge_destroy(gauge);
}

DEFINE_TEST(layouts)
{
    const rig *r = standard_rig(2);
    const ref_field values = ref_fermion(standard_dims, 2, 1);
    dwf_fermion *field = load(r->lattice, values, DWF_DOUBLE, DWF_WHOLE);
    int64_t *table = pool_allocate(values.sites, sizeof *table);
    table[5] = values.sites;
    const struct {
        dwf_layout layout;
        const char *words;
    } cases[] = {{{.precision = 2}, "precision"},
                 {{.sites = 9}, "site"},
                 {{.slices = 9}, "slice"},
                 {{.sites = DWF_SITES_ONE_PARITY}, "parity"},
                 {{.sites = DWF_SITES_TABLE}, "table"},
                 {{.sites = DWF_SITES_TABLE, .site_table = table}, "table"},
                 {{.slices = DWF_SLICES_STRIDED}, "stride"},
                 {{.slices = DWF_SLICES_POINTERS}, "NULL"},
                 {{.reserved = {1}}, "from zeros"}};
    void *zeros = ref_zero_like(r->ref.links).values;
    for (int i = 0; i < COUNT(cases); i++) {
        assert_refused(dwf_fermion_import(field, &cases[i].layout, zeros), cases[i].words);
        assert_refused(dwf_fermion_export(field, &cases[i].layout, zeros), cases[i].words);
        assert_refused(dwf_gauge_import(r->gauge, &cases[i].layout, zeros), cases[i].words);
        assert_refused(dwf_gauge_export(r->gauge, &cases[i].layout, zeros), cases[i].words);
    }
    assert_refused(dwf_fermion_import(field, NULL, NULL), "NULL");
    assert_refused(dwf_gauge_export(r->gauge, NULL, NULL), "NULL");
    assert_refused(dwf_fermion_export_sites(field, NULL, NULL, DWF_CALL_SERIAL), "NULL");
    assert_refused(dwf_gauge_import_sites(r->gauge, NULL, NULL, DWF_CALL_SERIAL), "NULL");
    assert_that(same_bits(fetch(field), values) && same_bits(fetch_links(r->gauge), r->ref.links));
}

DEFINE_TEST(fields_that_do_not_match)
{
    const rig *r = standard_rig(4);
    dwf_fermion *x = make_output(r->lattice, 4, DWF_DOUBLE, DWF_WHOLE);
    const struct {
        dwf_fermion *field;
        const char *words;
    } cases[] = {{NULL, "NULL"},
                 {make_output(standard_rig(4)->lattice, 4, DWF_DOUBLE, DWF_WHOLE), "lattice"},
                 {make_output(r->lattice, 3, DWF_DOUBLE, DWF_WHOLE), "Ls"},
                 {make_output(r->lattice, 4, DWF_DOUBLE, DWF_ODD), "whole"},
                 {make_output(r->lattice, 4, DWF_SINGLE, DWF_WHOLE), "precision"}};
    const dwf_complex one = {1, 0};
    dwf_complex sums[4];
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        dwf_fermion *a = i % 2 ? x : cases[i / 2].field, *b = i % 2 ? cases[i / 2].field : x;
        const char *words = cases[i / 2].words;
        if (strcmp(words, "precision") != 0)
            assert_refused(dwf_fermion_copy(a, b), words);
        assert_refused(dwf_fermion_axpy(a, one, b), words);
        assert_refused(dwf_fermion_axpby(x, one, a, one, b), words);
        assert_refused(dwf_fermion_dot(a, b, sums), words);
        assert_refused(dwf_fermion_dot_by_time(a, b, sums), words);
        assert_refused(dwf_fermion_dot_by_column(a, b, sums), words);
        assert_refused(dwf_hop_apply(r->hop, DWF_PLAIN, a, b), words);
        assert_refused(dwf_operator_apply(r->op, DWF_DIAG, DWF_PLAIN, a, b), words);
        assert_refused(dwf_solve(r->op, a, b, NULL, NULL), words);
    }
    assert_refused(dwf_fermion_norm2(x, NULL), "NULL");
    for (int i = 1; i <= 2; i++) {
        dwf_fermion *foreign = cases[i].field, *other = make_output_like(foreign);
        assert_refused(dwf_operator_apply(r->op, DWF_M, DWF_PLAIN, other, foreign), cases[i].words);
        assert_refused(dwf_solve(r->op, other, foreign, NULL, NULL), cases[i].words);
    }
    assert_refused(
        dwf_hop_apply(r->hop, DWF_PLAIN, make_output_like(cases[1].field), cases[1].field),
        "lattice");
    assert_refused(dwf_import_physical(r->op, x, make_output_like(x)), "Ls");
    assert_refused(dwf_export_physical(r->op, make_output_like(x), x), "Ls");
}

DEFINE_TEST(parities_that_a_matrix_does_not_connect)
{
    const rig *r = standard_rig(2);
    for (dwf_parity from = DWF_EVEN; from <= DWF_WHOLE; from++)
        for (dwf_parity to = DWF_EVEN; to <= DWF_WHOLE; to++) {
            const dwf_fermion *in = make_output(r->lattice, 2, DWF_DOUBLE, from);
            dwf_fermion *out = make_output(r->lattice, 2, DWF_DOUBLE, to);
            for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix++)
                for (dwf_mode mode = DWF_PLAIN; mode <= DWF_NORMAL; mode++) {
                    note(ON_CALL, "matrix %d, mode %d, from %d to %d", matrix, mode, from, to);
                    if (!is_defined(matrix, mode, from) || to != parity_after(matrix, mode, from))
                        assert_refused(apply_matrix(r, matrix, mode, out, in), "");
                }
            assert_refused(dwf_operator_apply(r->op, 99, DWF_PLAIN, out, in), "matrix");
            assert_refused(dwf_operator_apply(r->op, DWF_DIAG, 99, out, in), "mode");
        }
}

DEFINE_TEST(actions_and_boundaries)
{
    const rig *r = standard_rig(2);
    dwf_action bad[] = {{0},
                        standard_action(0),
                        standard_action(DWF_MAX_LS + 1),
                        dwf_shamir(8, NAN, 0.1),
                        dwf_shamir(8, 1.8, INFINITY),
                        dwf_mobius(8, 1.8, 0.1, NAN, 0.5),
                        dwf_zmobius(8, 1.8, 0.1, NULL, NULL),
                        dwf_shamir(8, 5, 0),
                        standard_action(8),
                        standard_action(8),
                        standard_action(8)};
    bad[8].boundary = (dwf_boundary){0};
    bad[9].boundary.phases[2].im = NAN;
    bad[10].reserved[3] = 1;
    const char *const words[COUNT(bad)] = {"", "Ls",   "256",      "m5",    "mass",      "finite",
                                           "", "zero", "boundary", "phase", "from zeros"};
    dwf_operator *op = NULL;
    for (int i = 0; i < COUNT(bad); i++) {
        note(ON_CASE, "action %d", i);
        assert_refused(dwf_operator_create(&op, r->gauge, &bad[i]), words[i]);
        assert_refused(dwf_operator_set_action(r->op, &bad[i]), words[i]);
    }
    assert_refused(dwf_operator_create(&op, r->gauge, NULL), "NULL");
    assert_refused(dwf_operator_create(&op, NULL, &r->ref.action), "NULL");
    dwf_hop *hop = NULL;
    assert_refused(dwf_hop_create(&hop, r->gauge, bad[8].boundary), "boundary");
    assert_refused(dwf_hop_create(&hop, r->gauge, bad[9].boundary), "phase");
    assert_that(!op && !hop);
}

DEFINE_TEST(solves)
{
    const rig *r = standard_rig(2);
    const struct {
        dwf_solve_params params;
        const char *words;
    } cases[] = {{{.tolerance = -1e-8}, "tolerance"},
                 {{.tolerance = NAN}, "tolerance"},
                 {{.max_iterations = -1}, "iteration"},
                 {{.precision = 9}, "precision"},
                 {{.rule = 9}, "rule"},
                 {{.reserved = {1}}, "from zeros"}};
    for (int i = 0; i < SYSTEMS; i++) {
        note(ON_CASE, "system %d", i);
        solve_call call =
            prepare_solve(r, &systems[i], ref_fermion(standard_dims, 2, 2), DWF_DOUBLE);
        for (int j = 0; j < COUNT(cases); j++)
            assert_refused(call_solver(&call, &cases[j].params, NULL), cases[j].words);
        if (systems[i].shift) {
            dwf_shift shifts[] = {{1, 0, call.x}, {2, 0, call.x}, {-1, 0, call.x}, {1, -1, call.x}};
            assert_refused(call_shifted_solver(&call, shifts, 0, NULL, NULL), "shifts");
            assert_refused(call_shifted_solver(&call, shifts, 2, NULL, NULL), "same field");
            assert_refused(call_shifted_solver(&call, shifts + 2, 1, NULL, NULL), "shift");
            assert_refused(call_shifted_solver(&call, shifts + 3, 1, NULL, NULL), "tolerance");
            assert_refused(call_solver(&call, &(dwf_solve_params){.use_guess = true}, NULL),
                           "guess");
            assert_refused(
                call_solver(&call, &(dwf_solve_params){.rule = DWF_RULE_TIME_SLICES}, NULL),
                "slice");
        }
        call.x = call.b;
        if (systems[i].entry != SOLVE_PHYSICAL)
            assert_refused(call_solver(&call, NULL, NULL), "same field");
    }
    dwf_fermion *whole = make_output(r->lattice, 2, DWF_DOUBLE, DWF_WHOLE);
    dwf_fermion *odd = dwf_fermion_part(whole, DWF_ODD), *x = make_output_like(odd);
    assert_refused(dwf_solve(r->op, x, odd, NULL, NULL), "whole");
    assert_refused(dwf_solve_schur(r->op, DWF_M, x, odd, NULL, NULL), "Schur");
    assert_refused(
        dwf_solve_normal(r->op, DWF_SCHUR_LEFT, make_output_like(whole), whole, NULL, NULL),
        "whole");
    assert_refused(dwf_solve_user(&(dwf_user_operator){0}, x, odd, NULL, NULL), "NULL");
    assert_refused(dwf_solve(NULL, x, odd, NULL, NULL), "NULL");
}

static void *fail_elsewhere(void *unused)
{
    dwf_gauge_create(NULL, NULL);
    return unused;
}

DEFINE_TEST(messages_belong_to_their_thread_and_statuses_have_names)
{
    dwf_lattice *lattice;
    pthread_t other;
    assert_refused(dwf_lattice_create(&lattice, &(dwf_lattice_params){0}), "extent");
    assert_that(!pthread_create(&other, NULL, fail_elsewhere, NULL) && !pthread_join(other, NULL));
    assert_non_null(strstr(dwf_error_message(), "extent"));
    for (dwf_status a = DWF_OK; a <= DWF_STOPPED + 1; a++)
        for (dwf_status b = DWF_OK; b < a; b++)
            assert_string_not_equal(dwf_status_name(a), dwf_status_name(b));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(lattice_params),
        TEST(defaults_are_settled_and_choices_are_kept),
        TEST(new_fields),
        TEST(layouts),
        TEST(fields_that_do_not_match),
        TEST(parities_that_a_matrix_does_not_connect),
        TEST(actions_and_boundaries),
        TEST(solves),
        TEST(messages_belong_to_their_thread_and_statuses_have_names)};
    return RUN_TESTS(tests, argc, argv);
}
