/* The 16-bit fields inside mixed solves. A solve would hide a fault in them by moving to more
 * precision, so the hop is checked by itself, and so is when a solve moves. */
#include "dirac/operator.h"
#include "harness/solves.h"

static const int dims[] = {4, 2, 2, 6};

/* Parts are rounded to 1/16383 of their site's largest, on the way in and on the way out. */
static const double tolerance = 1e-3;

static dwf_fermion *in_16_bits(const dwf_fermion *from)
{
    const dwf_fermion shape =
        dwf_fermion_shape(from->lattice, from->format.ls, DWF_FIXED, from->parity);
    dwf_fermion *field;
    assert_ok(dwf_fermion_create_like(&field, &shape));
    assert_ok(dwf_fermion_copy(keep_field(field), from));
    return field;
}

static ref_field hop_in_16_bits(const rig *r, dwf_mode mode, ref_field in)
{
    dwf_fermion *single = load(r->lattice, in, DWF_SINGLE, DWF_WHOLE), *out = in_16_bits(single);
    assert_ok(dwf_hop_apply(r->hop, mode, out, in_16_bits(single)));
    assert_ok(dwf_fermion_copy(single, out));
    return fetch(single);
}

static void require_16_bits(void)
{
    if (dwf_least_precision(standard_rig(1)->lattice) != DWF_FIXED) {
        print_message("skipped: this processor's kernels have no 16-bit fields\n");
        skip();
    }
}

/* `spread` is the largest component over the root mean square, where that is far from 1. */
static void check_hop(ref_field links, ref_field in, double spread)
{
    const size_t mark = pool_mark();
    const ref_operator problem = {links, general_action(in.slices)};
    for (dwf_mode mode = DWF_PLAIN; mode <= DWF_ADJOINT; mode++) {
        const ref_field want = ref_apply(&problem, REF_HOP, mode, in);
        for (dwf_isa isa = DWF_ISA_AVX2; isa <= DWF_ISA_AVX512 && dwf_isa_available(isa); isa++) {
            note(ON_CALL, "Ls %d, mode %d", in.slices, mode);
            dwf_lattice_params params = {.isa = isa, .threads = 1};
            const ref_field alone = hop_in_16_bits(make_rig(&problem, params), mode, in);
            assert_close(alone, want, spread * tolerance);
            params.comm = test_comm();
            params.streaming = DWF_SWITCH_ON;
            if (params.comm)
                params.ranks[in.slices % 4] = dwf_comm_size(params.comm);
            assert_that(same_bits(hop_in_16_bits(make_rig(&problem, params), mode, in), alone));
        }
    }
    pool_release(mark);
}

DEFINE_TEST(the_hop_at_every_ls)
{
    require_16_bits();
    for (int ls = 1; ls; ls = next_ls(ls))
        check_hop(ref_links(standard_dims, 1, 0.4), ref_fermion(standard_dims, ls, 2), 1);
}

/* Every part is 1 or -1, the same within each run of that many components. */
static ref_field extremes(ref_field like, int run)
{
    const ref_field out = ref_zero_like(like), signs = ref_fermion(dims, 8, 7);
    for (int64_t i = 0; i < out.count; i++)
        out.values[i] = (creal(signs.values[i / run]) > 0 ? 1 : -1) +
                        (cimag(signs.values[i / run]) > 0 ? I : -I);
    return out;
}

DEFINE_TEST(the_hop_on_any_links_and_sizes)
{
    require_16_bits();
    const ref_field su3 = ref_links(dims, 1, 0.4), holes = ref_scale(1, su3);
    const ref_field in = ref_fermion(dims, 6, 2);
    for (int64_t i = 0; i < holes.count; i++)
        holes.values[i] *= i / REF_LINK % 5 > 1;
    const struct {
        ref_field links, in;
        double spread;
    } cases[] = {{holes, in, 1},
                 {ref_zero_like(su3), in, 1},
                 {su3, ref_zero_like(in), 1},
                 {su3, ref_point(dims, 6, 1), 10},
                 {ref_scale(1e6, su3), ref_scale(1e-20, in), 1},
                 {ref_scale(1e-6, su3), ref_scale(1e20, in), 1},
                 {extremes(su3, 1), extremes(in, 1), 1},
                 {extremes(su3, 3), extremes(in, 3), 1}}; /* the largest integer sums */
    for (int i = 0; i < COUNT(cases); i++) {
        note(ON_CASE, "case %d", i);
        check_hop(cases[i].links, cases[i].in, cases[i].spread);
    }
}

/* Returns whether the mixed solve left 16 bits, which leaves single-precision links with the hop.
 */
static bool moves_up(const ref_operator *problem, int system, double goal, double most_slowdown)
{
    const rig *r = make_rig(problem, (dwf_lattice_params){.comm = test_comm(), .threads = 1});
    const solve_call call =
        prepare_solve(r, &systems[system], ref_fermion(dims, problem->action.ls, 2), DWF_DOUBLE);
    const dwf_solve_stats wide =
        solve(&call, (dwf_solve_params){goal, .precision = DWF_SOLVE_DOUBLE});
    const dwf_solve_stats mixed = solve(&call, (dwf_solve_params){.tolerance = goal});
    assert_ok(wide.status);
    assert_ok(mixed.status);
    assert_at_most(mixed.iterations, most_slowdown * wide.iterations);
    return r->op->hop->links[false][DWF_SINGLE].data || r->op->hop->links[true][DWF_SINGLE].data;
}

DEFINE_TEST(an_ordinary_solve_stays_in_16_bits_at_little_cost)
{
    require_16_bits();
    const dwf_action actions[] = {standard_action(12), general_action(5), dwf_shamir(8, 1.8, 0.04),
                                  dwf_mobius(6, 1.8, 0.1, 1, 1)};
    for (int i = 0; i < COUNT(actions); i++) {
        const ref_operator problem = make_problem(dims, actions[i]);
        note(ON_CASE, "action %d", i);
        assert_that(!moves_up(&problem, SYSTEM_M, 1e-10, 1.5));
        assert_that(!moves_up(&problem, SYSTEM_SCHUR, 1e-10, 1.5));
    }
}

/* A hard one's squared condition number is too much for 16 bits. Rough links make it so. */
DEFINE_TEST(a_normal_solve_takes_about_as_many_iterations_as_in_double)
{
    require_16_bits();
    const ref_operator easy = make_problem(dims, dwf_mobius(12, 1.8, 0.001, 1.5, 0.5));
    assert_that(!moves_up(&easy, SYSTEM_NORMAL, 1e-11, 1.2));
    assert_that(!moves_up(&easy, SYSTEM_SHIFTED, 1e-11, 1.2));
    ref_operator hard = {ref_links(dims, 1, 1.5), dwf_mobius(24, 2.6, 0.001, 1.5, 0.5)};
    hard.action.boundary = dwf_boundary_periodic();
    assert_that(moves_up(&hard, SYSTEM_NORMAL, 1e-10, 1.5));
}

/* On periodic unit links the least eigenvalue is about the mass. */
DEFINE_TEST(a_nearly_singular_solve_moves_up_and_converges)
{
    require_16_bits();
    const double masses[] = {1e-4, 1e-5, 1e-6, 1e-7, 1e-8};
    for (int i = 0; i < COUNT(masses); i++) {
        ref_operator problem = {ref_links(dims, 0, 0), dwf_shamir(8, 1, masses[i])};
        problem.action.boundary = dwf_boundary_periodic();
        note(ON_CASE, "mass %g", masses[i]);
        assert_that(moves_up(&problem, SYSTEM_M, 1e-6, 3));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(the_hop_at_every_ls), TEST(the_hop_on_any_links_and_sizes),
        TEST(an_ordinary_solve_stays_in_16_bits_at_little_cost),
        TEST(a_normal_solve_takes_about_as_many_iterations_as_in_double),
        TEST(a_nearly_singular_solve_moves_up_and_converges)};
    return RUN_TESTS(tests, argc, argv);
}
