/* Identities and exact results, which do not rest on the reference's operators. */
#include <math.h>

#include "harness/rig.h"
#include "reference/free_field.h"

static const int dims[] = {4, 2, 6, 4};

/* exp(i p x) times the spinor, and times the spin matrix. */
static ref_field plane_wave(const double p[4], ref_field spinor, double complex matrix[4][4])
{
    const ref_field wave = ref_zero(dims, spinor.slices, REF_SPINOR);
    for (int64_t n = 0; n < wave.sites; n++) {
        double angle = 0;
        for (int mu = 0; mu < 4; mu++)
            angle += p[mu] * ref_coord(dims, n, mu);
        for (int s = 0; s < wave.slices; s++)
            for (int i = 0; i < REF_SPINOR; i++)
                for (int spin = 0; spin < 4; spin++)
                    ref_at(wave, n, s)[i] += cexp(I * angle) * matrix[i / 3][spin] *
                                             ref_at(spinor, 0, s)[3 * spin + i % 3];
    }
    return wave;
}

/* H = -sum cos p + i gamma sin p has the eigenvalues -sum cos p +- i |sin p|, and H minus one of
 * them projects on the other's vectors. */
static void check_plane_wave(const ref_operator *problem, const int k[4], int sign)
{
    double p[4], cosines = 0, sines2 = 0;
    ref_momentum(dims, &problem->action.boundary, k, p);
    for (int mu = 0; mu < 4; mu++) {
        cosines += cos(p[mu]);
        sines2 += sin(p[mu]) * sin(p[mu]);
    }
    const double complex eigenvalue = -cosines + sign * I * sqrt(sines2);
    double complex projector[4][4];
    ref_free_hop(p, projector);
    for (int spin = 0; spin < 4; spin++)
        projector[spin][spin] -= conj(eigenvalue);
    const ref_field wave = plane_wave(p, ref_fermion((int[]){1, 1, 1, 1}, 3, 2), projector);
    assert_that(ref_norm(wave) > 1);
    for (kernel kind = {0}; next_kernel(&kind);) {
        const rig *r = make_rig(problem, (dwf_lattice_params){.isa = kind.isa});
        for (dwf_mode mode = DWF_PLAIN; mode <= DWF_ADJOINT; mode++)
            assert_close(run_matrix(r, REF_HOP, mode, wave, kind.precision, DWF_WHOLE),
                         ref_scale(mode == DWF_PLAIN ? eigenvalue : conj(eigenvalue), wave),
                         tolerance_of(kind.precision));
        assert_that(same_bits(fetch_links(r->gauge), problem->links));
    }
}

DEFINE_TEST(plane_waves_have_the_analytic_eigenvalues)
{
    const dwf_complex phases[] = {{-1, 0}, {cos(0.3), sin(0.3)}};
    for (int mu = 0; mu < 4; mu++)
        for (int i = 0; i < COUNT(phases); i++) {
            ref_operator problem = {ref_links(dims, 0, 0), standard_action(3)};
            problem.action.boundary = dwf_boundary_periodic();
            problem.action.boundary.phases[mu] = phases[i];
            note(ON_CASE, "phase %d in direction %d", i, mu);
            check_plane_wave(&problem, (int[]){1, mu % 2, 1 + mu, 3 - mu}, i ? 1 : -1);
        }
}

/* g(n) psi(n), where g is the first link of each site. */
static ref_field rotate(ref_field g, ref_field psi)
{
    const ref_field out = ref_zero_like(psi);
    for (int64_t n = 0; n < psi.sites; n++)
        for (int i = 0; i < psi.slices * REF_SPINOR; i++)
            for (int c = 0; c < 3; c++)
                ref_at(out, n, 0)[i] +=
                    ref_at(g, n, 0)[i % 3 * 3 + c] * ref_at(psi, n, 0)[i - i % 3 + c];
    return out;
}

/* g(n) U_mu(n) g(n + mu)^+ */
static ref_field rotate_links(ref_field g, ref_field u)
{
    const ref_field out = ref_zero_like(u);
    for (int64_t n = 0; n < u.sites; n++)
        for (int mu = 0; mu < 4; mu++) {
            const double complex *left = ref_at(g, n, 0);
            const double complex *right = ref_at(g, ref_neighbour(dims, n, mu, 1), 0);
            for (int i = 0; i < REF_LINK; i++)
                for (int j = 0; j < REF_LINK; j++)
                    ref_at(out, n, mu)[i] += left[i / 3 * 3 + j / 3] * ref_at(u, n, mu)[j] *
                                             conj(right[i % 3 * 3 + j % 3]);
        }
    return out;
}

DEFINE_TEST(every_matrix_is_gauge_covariant)
{
    const ref_operator problem = make_problem(dims, general_action(6));
    const ref_field g = ref_links(dims, 5, 3), psi = ref_fermion(dims, 6, 2);
    const ref_operator rotated = {rotate_links(g, problem.links), problem.action};
    for (kernel k = {0}; next_kernel(&k);) {
        const rig *before = make_rig(&problem, (dwf_lattice_params){.isa = k.isa});
        const rig *after = make_rig(&rotated, (dwf_lattice_params){.isa = k.isa});
        for (dwf_matrix matrix = DWF_M; matrix <= REF_HOP; matrix++) {
            const dwf_parity on = is_defined(matrix, DWF_PLAIN, DWF_WHOLE) ? DWF_WHOLE : DWF_EVEN;
            assert_close(run_matrix(after, matrix, DWF_PLAIN, rotate(g, psi), k.precision, on),
                         rotate(g, run_matrix(before, matrix, DWF_PLAIN, psi, k.precision, on)),
                         tolerance_of(k.precision));
        }
    }
}

/* gamma_5 psi, and with the reflection s -> Ls - 1 - s if asked. */
static ref_field gamma5(ref_field psi, bool reflect)
{
    const ref_field out = ref_zero_like(psi);
    for (int64_t n = 0; n < psi.sites; n++)
        for (int s = 0; s < psi.slices; s++)
            for (int i = 0; i < REF_SPINOR; i++)
                ref_at(out, n, s)[i] = (i < REF_SPINOR / 2 ? 1 : -1) *
                                       ref_at(psi, n, reflect ? psi.slices - 1 - s : s)[i];
    return out;
}

/* With G = gamma_5 R and D = dminus, G D^-1 M G = M^+ D^-+ is the same as M G D^+ = D G M^+,
 * which needs no inverse. For Shamir D is 1. */
DEFINE_TEST(gamma5_hermiticity)
{
    const dwf_action actions[] = {dwf_shamir(7, 1.8, 0.04), standard_action(8)};
    for (int i = 0; i < COUNT(actions); i++) {
        ref_operator problem = make_problem(dims, actions[i]);
        problem.action.boundary = general_action(1).boundary;
        const ref_field psi = ref_fermion(dims, actions[i].ls, 2);
        for (kernel k = {0}; next_kernel(&k);) {
            const rig *r = make_rig(&problem, (dwf_lattice_params){.isa = k.isa});
#define RUN(matrix, mode, in) run_matrix(r, matrix, mode, in, k.precision, DWF_WHOLE)
            assert_close(RUN(REF_HOP, DWF_PLAIN, gamma5(psi, false)),
                         gamma5(RUN(REF_HOP, DWF_ADJOINT, psi), false), tolerance_of(k.precision));
            const ref_field right = gamma5(RUN(DWF_M, DWF_ADJOINT, psi), true);
            const ref_field left = gamma5(i ? RUN(DWF_DMINUS, DWF_ADJOINT, psi) : psi, true);
            assert_close(RUN(DWF_M, DWF_PLAIN, left), i ? RUN(DWF_DMINUS, DWF_PLAIN, right) : right,
                         tolerance_of(k.precision));
#undef RUN
        }
    }
}

static ref_field free_solution(const int extents[4], dwf_action action, int spin,
                               const dwf_solve_params *params)
{
    const rig *r =
        make_rig(&(ref_operator){ref_links(extents, 0, 0), action}, (dwf_lattice_params){0});
    const dwf_fermion *source =
        load(r->lattice, ref_point(extents, 1, spin), DWF_DOUBLE, DWF_WHOLE);
    dwf_fermion *solution = make_output_like(source);
    assert_ok(dwf_solve_physical(r->op, solution, NULL, source, params, NULL));
    return fetch(solution);
}

DEFINE_TEST(the_free_propagator_is_the_momentum_sum)
{
    const dwf_action actions[] = {dwf_shamir(8, 1.8, 0.04), standard_action(8), general_action(5),
                                  dwf_mobius(6, 1, 0, 2, 1)};
    for (int i = 0; i < COUNT(actions); i++) {
        note(ON_CASE, "action %d", i);
        assert_close(free_solution(dims, actions[i], i, &(dwf_solve_params){.tolerance = 1e-12}),
                     ref_free_propagator(dims, &actions[i], i), 1e-9);
    }
}

/* On unit links each of the 12 sources gives the same share of the pion. */
DEFINE_TEST(a_heavy_pion_is_right_on_far_time_slices_by_default)
{
    const int extents[] = {4, 4, 4, 64};
    const dwf_action action = dwf_mobius(8, 1, 0.5, 1.5, 0.5);
    const ref_field got = free_solution(extents, action, 0, NULL);
    const ref_field want = ref_free_propagator(extents, &action, 0);
    for (int t = 0; t < extents[3]; t++) {
        note(ON_CASE, "t = %d", t);
        const double pion = pow(ref_norm(ref_time_slice(want, t)), 2);
        assert_near(pow(ref_norm(ref_time_slice(got, t)), 2), pion, 1e-6 * pion);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        TEST(plane_waves_have_the_analytic_eigenvalues), TEST(every_matrix_is_gauge_covariant),
        TEST(gamma5_hermiticity), TEST(the_free_propagator_is_the_momentum_sum),
        TEST(a_heavy_pion_is_right_on_far_time_slices_by_default)};
    return RUN_TESTS(tests, argc, argv);
}
