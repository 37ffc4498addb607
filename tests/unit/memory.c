/* What the library allocates, and what it does when it cannot. The linker routes its calls to
 * core/memory.h through the functions here. */
#include "harness/methods.h"
#include "harness/solves.h"

typedef void *allocator(int64_t count, int64_t size, const char *what);
allocator real_allocate __asm__("__real_dwf_allocate");
allocator real_allocate_zeroed __asm__("__real_dwf_allocate_zeroed");
void real_free(void *memory) __asm__("__real_dwf_free");
allocator watched_allocate __asm__("__wrap_dwf_allocate");
allocator watched_allocate_zeroed __asm__("__wrap_dwf_allocate_zeroed");
void watched_free(void *memory) __asm__("__wrap_dwf_free");

static struct {
    struct {
        void *memory;
        int64_t bytes;
    } live[1000];
    int live_count;
    int64_t bytes, peak, calls;
    int64_t failing_call; /* counted from 1 */
} heap;

static void *watch(allocator *allocate, int64_t count, int64_t size, const char *what)
{
    void *memory = allocate(++heap.calls == heap.failing_call ? INT64_MAX : count, size, what);
    if (!memory)
        return NULL;
    assert_that(heap.live_count < COUNT(heap.live));
    heap.live[heap.live_count].memory = memory;
    heap.bytes += heap.live[heap.live_count++].bytes = count * size;
    heap.peak = heap.bytes > heap.peak ? heap.bytes : heap.peak;
    return memory;
}

void *watched_allocate(int64_t count, int64_t size, const char *what)
{
    return watch(real_allocate, count, size, what);
}

void *watched_allocate_zeroed(int64_t count, int64_t size, const char *what)
{
    return watch(real_allocate_zeroed, count, size, what);
}

void watched_free(void *memory)
{
    for (int i = 0; i < heap.live_count; i++)
        if (heap.live[i].memory == memory) {
            heap.bytes -= heap.live[i].bytes;
            heap.live[i] = heap.live[--heap.live_count];
        }
    real_free(memory);
}

static void check_estimate_on(const int dims[4], int ls, dwf_system kind, dwf_precision fields,
                              dwf_solve_params params)
{
    const dwf_solve_precision mode = params.precision;
    enum { SHIFTS = 8 };
    const int entries[] = {[DWF_SYSTEM_M] = SYSTEM_M,
                           [DWF_SYSTEM_SCHUR] = SYSTEM_SCHUR,
                           [DWF_SYSTEM_NORMAL] = SYSTEM_NORMAL,
                           [DWF_SYSTEM_PHYSICAL] = SYSTEM_PHYSICAL,
                           [DWF_SYSTEM_SHIFTED] = SYSTEM_SHIFTED};
    const ref_operator problem = make_problem(dims, dwf_mobius(ls, 1, 0.9, 1.5, 0.5));
    const rig *r = make_rig(&problem, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
    solve_call call = prepare_solve(r, &systems[entries[kind]], ref_fermion(dims, ls, 2), fields);
    if (kind == DWF_SYSTEM_PHYSICAL)
        call.x = NULL;
    dwf_shift shifts[SHIFTS];
    for (int i = 0; i < SHIFTS; i++)
        shifts[i] = (dwf_shift){.shift = 0.1 * i, .x = make_output_like(call.b)};
    const bool is_rounded = fields == DWF_SINGLE || mode == DWF_SOLVE_SINGLE;
    params.tolerance = is_rounded ? 1e-3 : 1e-9;
    note(ON_CALL, "system %d, fields %d, solve precision %d", kind, fields, mode);

    int64_t estimate;
    const int64_t before = heap.peak = heap.bytes;
    assert_ok(dwf_solve_memory(r->op, kind, SHIFTS, fields, &params, &estimate));
    assert_ok(kind == DWF_SYSTEM_SHIFTED ? call_shifted_solver(&call, shifts, SHIFTS, &params, NULL)
                                         : call_solver(&call, &params, NULL));
    /* A mixed solve that gets nowhere goes on in single and then in double, one shift at a time,
     * and the links of each precision stay. This one has no need to, so it is made to. */
    for (int wider = DWF_SOLVE_SINGLE; mode == DWF_SOLVE_MIXED && wider > DWF_SOLVE_MIXED; wider--)
        assert_ok(call_solver(&call, &(dwf_solve_params){1e-3, .precision = wider}, NULL));
    /* The estimate cannot know the shifts' own tolerances, and tight ones ride in double. */
    params.tolerance = 1e-13;
    if (kind == DWF_SYSTEM_SHIFTED && !is_rounded)
        assert_ok(call_shifted_solver(&call, shifts, SHIFTS, &params, NULL));
    assert_at_most(heap.peak - before, estimate);
    assert_at_most(estimate, 1.25 * (heap.peak - before));
    pool_release(0);
}

static void check_estimate(dwf_system kind, dwf_precision fields, dwf_solve_params params)
{
    check_estimate_on((int[]){4, 4, 4, 8}, 15, kind, fields, params);
}

DEFINE_TEST(a_solves_memory_is_known_beforehand)
{
    for (dwf_system kind = DWF_SYSTEM_M; kind <= DWF_SYSTEM_SHIFTED; kind++)
        for (dwf_precision fields = DWF_DOUBLE; fields <= DWF_SINGLE; fields++)
            for (dwf_solve_precision mode = DWF_SOLVE_MIXED; mode <= DWF_SOLVE_SINGLE; mode++)
                check_estimate(kind, fields, (dwf_solve_params){.precision = mode});
}

DEFINE_TEST(so_is_that_of_one_whose_links_outweigh_its_fields)
{
    for (dwf_precision fields = DWF_DOUBLE; fields <= DWF_SINGLE; fields++)
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED; mode <= DWF_SOLVE_SINGLE; mode++)
            check_estimate_on((int[]){4, 8, 8, 16}, 2, DWF_SYSTEM_PHYSICAL, fields,
                              (dwf_solve_params){.precision = mode});
}

DEFINE_TEST(so_is_that_of_any_method)
{
    for (dwf_solve_params params = {0}; next_method(&params);) {
        dwf_solve_params sure = params;
        sure.normal_equations = true;
        if (params.precision != DWF_SOLVE_MIXED)
            check_estimate(DWF_SYSTEM_M, DWF_DOUBLE, sure);
    }
}

static bool stop_if_allocating(const dwf_progress *progress, void *calls_at_start)
{
    if (progress->iteration == 0)
        *(int64_t *)calls_at_start = heap.calls;
    return heap.calls != *(int64_t *)calls_at_start;
}

/* A user's operator is left out: what it allocates on its first call is its own affair. */
DEFINE_TEST(nothing_is_allocated_inside_an_iteration)
{
    for (int i = 0; i < SYSTEMS; i++)
        for (dwf_solve_precision mode = DWF_SOLVE_MIXED;
             mode <= DWF_SOLVE_DOUBLE && systems[i].entry != SOLVE_USER; mode++) {
            int64_t calls = 0;
            const solve_call call = prepare_solve(standard_rig(4), &systems[i],
                                                  ref_fermion(standard_dims, 4, 2), DWF_DOUBLE);
            assert_ok(solve(&call, (dwf_solve_params){.precision = mode,
                                                      .monitor = stop_if_allocating,
                                                      .monitor_user = &calls})
                          .status);
            pool_release(0);
        }
}

static int failures;

static bool must_repeat(dwf_status status)
{
    assert_that(same_on_all_ranks(test_comm(), &status, sizeof status));
    if (status == DWF_OK)
        return false;
    assert_fails(status, DWF_ERROR_MEMORY, "bytes");
    assert_that(same_message_on_all_ranks() && ++failures == 1);
    return true;
}

#define STEP(call)                                                                                 \
    do                                                                                             \
        note(ON_CALL, "%s", #call);                                                                \
    while (must_repeat(call))

/* A host's whole round, in which a call that runs out of memory is made again. */
static double round_trip(void)
{
    const dwf_lattice_params params = {.dims = {4, 2, 2, 6}, .comm = test_comm(), .threads = 1};
    const dwf_solve_params loose = {.tolerance = 1e-2};
    const dwf_action action = dwf_mobius(2, 1, 0.9, 1.5, 0.5);
    ref_field source = ref_fermion(params.dims, 1, 2), links = ref_links(params.dims, 1, 0.2);
    dwf_lattice *lattice;
    dwf_gauge *gauge;
    dwf_hop *hop;
    dwf_operator *op;
    dwf_fermion *eta, *psi, *x;
    double results[6];
    STEP(dwf_lattice_create(&lattice, &params));
    STEP(dwf_gauge_create(&gauge, lattice));
    STEP(dwf_gauge_import_sites(gauge, read_site, &links, DWF_CALL_THREADED));
    STEP(dwf_gauge_plaquette(gauge, results));
    STEP(dwf_fermion_create(&eta, lattice, 1, DWF_DOUBLE, DWF_WHOLE));
    STEP(dwf_fermion_create(&psi, lattice, 1, DWF_DOUBLE, DWF_WHOLE));
    STEP(dwf_fermion_create(&x, lattice, 2, DWF_DOUBLE, DWF_WHOLE));
    STEP(dwf_fermion_import_sites(psi, read_site, &source, DWF_CALL_SERIAL));
    STEP(dwf_hop_create(&hop, gauge, action.boundary));
    STEP(dwf_hop_apply(hop, DWF_PLAIN, eta, psi));
    STEP(dwf_operator_create(&op, gauge, &action));
    STEP(dwf_solve_physical(op, psi, x, eta, &loose, NULL));
    STEP(dwf_operator_set_mass(op, 0.8));
    dwf_fermion *even = dwf_fermion_part(x, DWF_EVEN), *other;
    STEP(dwf_fermion_create(&other, lattice, 2, DWF_DOUBLE, DWF_EVEN));
    STEP(dwf_operator_apply(op, DWF_SCHUR_LEFT, DWF_NORMAL, other, even));
    STEP(dwf_solve_shifted(op, DWF_SCHUR_ASYM, &(dwf_shift){1, 0, even}, 1, other, &loose, NULL));
    dwf_twisted *twisted;
    const dwf_twisted_action heavy = dwf_twisted_mass(0.02, 0.1);
    const dwf_solve_params gcr = {.tolerance = 1e-2, .method = DWF_METHOD_GCR, .restart = 1};
    STEP(dwf_twisted_create(&twisted, gauge, &heavy));
    STEP(dwf_twisted_apply(twisted, DWF_SCHUR_ASYM, DWF_NORMAL, other, even));
    STEP(dwf_twisted_solve(twisted, even, other, &gcr, NULL));
    dwf_twisted_destroy(twisted);
    STEP(dwf_fermion_norm2_by_time(x, results));
    dwf_fermion *const fields[] = {eta, psi, x, other};
    for (int i = 0; i < COUNT(fields); i++)
        dwf_fermion_destroy(fields[i]);
    dwf_operator_destroy(op);
    dwf_hop_destroy(hop);
    dwf_gauge_destroy(gauge);
    dwf_lattice_destroy(lattice);
    return results[5];
}

DEFINE_TEST(any_allocation_may_fail_on_one_rank_and_nothing_is_lost)
{
    const int64_t bytes = heap.bytes;
    heap.calls = 0;
    const double want = round_trip();
    int64_t calls = heap.calls;
    assert_ok(
        dwf_comm_broadcast(test_comm(), &calls, sizeof calls, dwf_comm_size(test_comm()) - 1));
    assert_that(calls > 10);
    for (int64_t call = 1; call <= calls; call++) {
        note(ON_CASE, "allocation %d fails", (int)call);
        heap.calls = failures = 0;
        heap.failing_call = is_last_rank() ? call : 0;
        assert_that(round_trip() == want && failures == 1);
        assert_int_equal(heap.bytes, bytes);
        pool_release(0);
    }
    heap.failing_call = 0;
}

/* Each handle goes first in turn, and the others are used afterwards. */
DEFINE_TEST(handles_can_be_destroyed_in_any_order)
{
    enum { LATTICE, GAUGE, HOP, OPERATOR, FIELDS, KINDS };
    const int64_t bytes = heap.bytes;
    const dwf_action action = standard_action(2);
    for (int order = 0; order < KINDS * (KINDS - 1); order++) {
        dwf_lattice *lattice;
        dwf_gauge *gauge;
        dwf_hop *hop;
        dwf_operator *op;
        dwf_fermion *x, *y;
        assert_ok(dwf_lattice_create(
            &lattice, &(dwf_lattice_params){.dims = {2, 2, 2, 6}, .comm = test_comm()}));
        assert_ok(dwf_gauge_create(&gauge, lattice));
        assert_ok(dwf_hop_create(&hop, gauge, action.boundary));
        assert_ok(dwf_operator_create(&op, gauge, &action));
        assert_ok(dwf_fermion_create(&x, lattice, 2, DWF_SINGLE, DWF_WHOLE));
        assert_ok(dwf_fermion_create(&y, lattice, 2, DWF_SINGLE, DWF_WHOLE));
        for (int i = 0; i < KINDS; i++) {
            switch ((order + i * (1 + order / KINDS)) % KINDS) {
            case LATTICE: dwf_lattice_destroy(lattice); break;
            case GAUGE: dwf_gauge_destroy(gauge); break;
            case HOP: dwf_hop_destroy(hop), hop = NULL; break;
            case OPERATOR: dwf_operator_destroy(op), op = NULL; break;
            default: dwf_fermion_destroy(x), dwf_fermion_destroy(y), x = y = NULL;
            }
            assert_ok(x && hop ? dwf_hop_apply(hop, DWF_PLAIN, x, y) : DWF_OK);
            assert_ok(x && op ? dwf_operator_apply(op, DWF_M, DWF_PLAIN, x, y) : DWF_OK);
        }
        assert_int_equal(heap.bytes, bytes);
    }
    dwf_lattice_destroy(NULL);
    dwf_gauge_destroy(NULL);
    dwf_hop_destroy(NULL);
    dwf_operator_destroy(NULL);
    dwf_fermion_destroy(NULL);
    dwf_comm_destroy(NULL);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(a_solves_memory_is_known_beforehand),
        TEST(so_is_that_of_one_whose_links_outweigh_its_fields),
        TEST(so_is_that_of_any_method),
        TEST(nothing_is_allocated_inside_an_iteration),
        TEST(any_allocation_may_fail_on_one_rank_and_nothing_is_lost),
        TEST(handles_can_be_destroyed_in_any_order)};
    return RUN_TESTS(tests, argc, argv);
}
