// The Chroma shim inside the real Chroma. The first argument is "solves", "cycles", "benchmark"
// (docs/chroma.md), or the name of a job that the shim must end.
#include "chroma_setup.h"

#include <lmdagm.h>

#include "dwf_chroma.h"

static_assert(sizeof(REAL) == sizeof(double), "these tolerances need a double-precision QDP++");

namespace
{

using Solver = Handle<SystemSolverArray<LatticeFermion>>;
using MultiSolver = Handle<MdagMMultiSystemSolverArray<LatticeFermion>>;

const int test_ls = 6;
const char *const action_names[] = {"DWF", "NEF", "UNPRECONDITIONED_DWF", "UNPRECONDITIONED_NEF"};

Operator normal(const Operator &op)
{
    return new MdagMLinOpArray<LatticeFermion>(op);
}

// The half of the source that a preconditioned solver must not read is NaN.
Fermion5 make_source(const Operator &op)
{
    Fermion5 source = make_field(op->size(), 5);
    for (int s = 0; s < op->size() && &op->subset() != &all; s++)
        source[s][rb[0]] *= Real(NAN);
    return source;
}

void check_solver(const Solver &solver, const Operator &op)
{
    const Fermion5 b = make_source(op);
    Fermion5 x = make_field(op->size());
    const SystemSolverResults_t result = (*solver)(x, b);
    const double found = residual(op, x, b);
    assert_true(result.n_count > 5);
    assert_below(found, residual_limit);
    assert_below(std::abs(toDouble(result.resid) / norm(b, op->subset()) - found), 1e-14);
    assert_int_equal((*solver)(x, b).n_count, 0); // the guess
}

void check_multi_solver(const MultiSolver &solver, const Operator &op)
{
    const double values[] = {0.1, 1e-3, 4}, tolerances[] = {1e-8, 1e-10, 1e-11};
    multi1d<Real> shifts(3);
    std::copy_n(values, 3, &shifts[0]);
    const Fermion5 b = make_source(op);
    multi1d<Fermion5> x;
    (*solver)(x, shifts, b);
    for (int k = 0; k < 3; k++)
        assert_below(residual(op, x[k], b, values[k]), tolerances[k] + 1e-14);
}

void solves_follow_links_and_mass(void **)
{
    for (const char *name : action_names)
        for (const auto &[links, mass] : {std::pair{1, 0.1}, {2, 0.1}, {2, 0.37}}) {
            const auto action = Problem{name, test_ls, mass}.action();
            const Handle state(action->createState(make_links(links)));
            const Operator op(action->linOp(state));
            check_solver(action->invLinOp(state, inverter(target())), op);
            check_solver(action->invMdagM(state, inverter(target())), normal(op));
        }
}

void pauli_villars_shares_the_parameters(void **)
{
    for (const char *name : action_names) {
        const Problem problem{name, test_ls, 0.1};
        const auto action = problem.action();
        const Handle state(action->createState(make_links(3)));
        const Operator op(action->linOp(state)), pv(action->linOpPV(state));
        const GroupXML_t single = inverter(target() + problem.coefficients());
        check_solver(action->invLinOpPV(state, single), pv);
        check_solver(action->invMdagMPV(state, single), normal(pv));
        const GroupXML_t multi = inverter(tag("RsdTarget", "1e-8 1e-10 1e-11") +
                                          tag("MaxIter", 5000) + problem.coefficients());
        check_multi_solver(action->mInvMdagM(state, multi), normal(op));
        check_multi_solver(action->mInvMdagMPV(state, multi), normal(pv));
    }
}

// m5 = 2 with c = 0.5 makes A diagonal, so that only the hop shows the mass.
void odd_corners_are_measured(void **)
{
    for (const char *name : {"NEF", "UNPRECONDITIONED_NEF"})
        for (const int ls : {2, 3})
            for (const double m5 : {1.0 / 0.7, 2.0}) {
                const auto action = Problem{name, ls, 1.0 / 3, m5}.action();
                const Handle state(action->createState(make_links(1)));
                check_solver(action->invLinOp(state, inverter(target())), action->linOp(state));
            }
}

void live_solvers_keep_their_own_links(void **)
{
    const auto first = Problem{"DWF", test_ls, 0.2}.action();
    const auto second = Problem{"NEF", 4, 0.5}.action();
    const Handle first_state(first->createState(make_links(1)));
    const Handle second_state(second->createState(make_links(2)));
    const Solver first_solver(first->invLinOp(first_state, inverter(target())));
    const Solver second_solver(second->invLinOp(second_state, inverter(target())));
    check_solver(first_solver, first->linOp(first_state));
    check_solver(second_solver, second->linOp(second_state));
    DwfInverterEnv::release();
    check_solver(first_solver, first->linOp(first_state));
}

void propagators_equal_chromas(void **)
{
    for (const char *name : action_names) {
        const auto action = Problem{name, test_ls, 0.1}.action();
        const Handle state(action->createState(make_links(4)));
        const auto solve = [&](const char *type) {
            const Handle qprop(action->qprop(state, inverter(target(1e-12), type)));
            LatticeFermion q = zero;
            (*qprop)(q, make_field(1, 5)[0]);
            return q;
        };
        const LatticeFermion ours = solve("DWF_INVERTER"), theirs = solve("CG_INVERTER");
        assert_below(toDouble(sqrt(norm2(ours - theirs) / norm2(theirs))), 1e-9);
    }
}

// One solve with this problem and these parameters. Returns its residual.
double solve_once(const Problem &problem, const std::string &parameters)
{
    const auto action = problem.action();
    const Handle state(action->createState(make_links(1)));
    const Operator op(action->linOp(state));
    const Solver solver(action->invLinOp(state, inverter(parameters)));
    const Fermion5 b = make_source(op);
    Fermion5 x = make_field(problem.ls);
    (*solver)(x, b);
    return residual(op, x, b);
}

void capped_solves_return(void **)
{
    const double found =
        solve_once({"DWF", test_ls, 0.1}, target(test_tolerance, 20) + tag("Capped", "true"));
    assert_true(found > test_tolerance && found < 0.5);
}

void random_numbers_are_untouched(void **)
{
    Seed before, after;
    RNG::savern(before);
    assert_below(solve_once({"NEF", test_ls, 0.5}, target()), residual_limit);
    RNG::savern(after);
    assert_true(toBool(before == after));
    assert_true(DwfInverterEnv::registerAll());
}

void cycles_leak_nothing(void **)
{
    const auto action = Problem{"NEF", 4, 0.5}.action();
    const Links links = make_links(1);
    const Fermion5 b = make_field(4, 5);
    const GroupXML_t parameters = inverter(target(0.3));
    assert_cycles_leak_nothing([&](int i) {
        const Handle state(action->createState(links));
        const Solver solver(i % 2 == 0 ? action->invMdagM(state, parameters)
                                       : action->invMdagMPV(state, parameters));
        Fermion5 x = make_field(4);
        (*solver)(x, b);
    });
}

int run_fatal_job(const std::string &job)
{
    const std::string anisotropy =
        tag("anisoP", "true") + tag("t_dir", 3) + tag("xi_0", 2) + tag("nu", 1);
    if (job == "unconverged") {
        solve_once({"DWF", test_ls, 0.1}, target(test_tolerance, 20));
    } else if (job == "anisotropic") {
        solve_once({"DWF", test_ls, 0.1, test_m5, tag("AnisoParam", anisotropy)}, target());
    } else {
        const auto action = Problem{"DWF", test_ls, 0.1}.action();
        const std::string wrong = Problem{"DWF", test_ls, 0.1001}.coefficients();
        const MultiSolver solver(
            action->mInvMdagM(action->createState(make_links(1)),
                              inverter(target() + (job == "wrong_mass" ? wrong : ""))));
    }
    return std::puts("the run went on");
}

// Both solvers of M^+ M stop by the same rule, which those of M do not.
int benchmark(const Benchmark &problem)
{
    const int extent = static_cast<int>(problem.extent), ls = static_cast<int>(problem.ls);
    start_chroma({extent, extent, extent, extent});
    const auto action = Problem{problem.action, ls, problem.mass}.action();
    const Fermion5 b = make_field(ls, 5);
    const auto solve = [&](const char *type, uint64_t links) {
        const Handle state(action->createState(make_links(links)));
        Fermion5 x = make_field(ls);
        Timing timing = {};
        timing.seconds = seconds_taken([&] {
            const Solver solver(action->invMdagM(state, inverter(target(problem.tolerance), type)));
            timing.iterations = (*solver)(x, b).n_count;
        });
        timing.residual = residual(action->lMdagM(state), x, b);
        return timing;
    };
    const Timing first = solve("DWF_INVERTER", 1), next = solve("DWF_INVERTER", 2);
    const Timing host = solve("CG_INVERTER", 2);
    if (Layout::primaryNode())
        problem.report("Chroma invMdagM", host, first, next);
    return 0;
}

int run(int argc, char **argv)
{
    const std::string job = argc > 1 ? argv[1] : "solves";
    if (job == "benchmark")
        return benchmark(Benchmark(argc, argv));
    if (job == "cycles") {
        start_chroma({4, 2, 2, 4});
        const CMUnitTest tests[] = {cmocka_unit_test(cycles_leak_nothing)};
        return cmocka_run_group_tests(tests, nullptr, nullptr);
    }
    start_chroma({4, 4, 4, 6}); // two ranks in t get three slices each
    if (job != "solves")
        return run_fatal_job(job);
    const CMUnitTest tests[] = {cmocka_unit_test(solves_follow_links_and_mass),
                                cmocka_unit_test(pauli_villars_shares_the_parameters),
                                cmocka_unit_test(odd_corners_are_measured),
                                cmocka_unit_test(live_solvers_keep_their_own_links),
                                cmocka_unit_test(propagators_equal_chromas),
                                cmocka_unit_test(capped_solves_return),
                                cmocka_unit_test(random_numbers_are_untouched)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

} // namespace

int main(int argc, char **argv)
{
    QDP_initialize(&argc, &argv);
    int status = 2;
    try {
        status = run(argc, argv);
    } catch (const std::string &message) {
        std::fprintf(stderr, "%s\n", message.c_str());
    }
    DwfInverterEnv::release();
    QDP_finalize();
    return status;
}
