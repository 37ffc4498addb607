// The CPS shim inside the real CPS. The first argument is "solves", "cycles", "unconverged" or
// "benchmark" (docs/cps.md).
#include <qmp.h>

#include "cps_setup.h"

using namespace cps;

namespace
{

const std::array<int, 4> test_dims = {{4, 6, 4, 4}};
const int test_ls = 6;

// HMC's call: again after the links change, and after the mass does.
template <typename Op> void check_cg(Lattice &lattice)
{
    const struct {
        uint64_t links;
        double mass;
    } steps[] = {{1, 0.1}, {2, 0.1}, {2, 1}};
    for (const auto &step : steps) {
        fill_links(lattice, step.links);
        CgArg arg = cg_arg(step.mass);
        Field b(lattice, 1, 5), x(lattice, 1);
        Float reported = 0;
        assert_true(lattice.FmatEvlInv(x, b, &arg, &reported, CNV_FRM_NO) > 10);
        const double residual = normal_residual<Op>(lattice, arg, x, b);
        assert_below(residual, residual_limit);
        assert_below(std::abs(reported - residual), 1e-14);
        assert_int_equal(lattice.FmatEvlInv(x, b, &arg, &reported, CNV_FRM_NO), 1); // the guess
    }
}

template <typename Op> void check_shifted_cg(Lattice &lattice)
{
    fill_links(lattice, 3);
    Float shifts[] = {1e-3, 0.1, 4}, weights[] = {0.5, -2, 3};
    CgArg args[] = {cg_arg(0.1), cg_arg(0.1, 1e-8), cg_arg(0.1, 1e-11)};
    CgArg *arg_list[] = {&args[0], &args[1], &args[2]};
    Field b(lattice, 1, 5), sum(lattice, 1, 6), expected_sum = sum;
    std::vector<Field> x(3, sum);
    Vector *x_list[] = {x[0], x[1], x[2]}, *sum_list[] = {sum};
    lattice.FmatEvlMInv(x_list, b, shifts, 3, 0, arg_list, CNV_FRM_NO, MULTI, nullptr, nullptr);
    for (int k = 0; k < 3; k++) {
        const double residual = normal_residual<Op>(lattice, args[0], x[k], b, shifts[k]);
        assert_below(residual, args[k].stop_rsd + 1e-14);
        assert_below(std::abs(args[k].true_rsd / b.norm() - residual), 1e-14);
        expected_sum.add(weights[k], x[k]);
    }
    lattice.FmatEvlMInv(sum_list, b, shifts, 3, 0, arg_list, CNV_FRM_NO, SINGLE, weights, nullptr);
    assert_below(sum.distance_from(expected_sum), 1e-14);
}

// A propagator's call, against the same call with CPS's own CG.
void check_propagator(Lattice &lattice)
{
    fill_links(lattice, 4);
    CgArg arg = cg_arg(0.5, 1e-12);
    Field ours(lattice, 2), theirs(lattice, 2);
    const auto solve = [&](Field &x) {
        Field b(lattice, 2, 5);
        Float residual = 1;
        lattice.FmatInv(x, b, &arg, &residual, CNV_FRM_YES, PRESERVE_YES);
        assert_below(residual, 1.1e-12);
    };
    solve(ours);
    in_plain_cps([&] { solve(theirs); });
    assert_below(ours.distance_from(theirs), 1e-9);
    assert_true(ours.distance_from(theirs) > 0); // it was not CPS both times
}

// It ends on CPS's default.
void for_each_preconditioner(const std::function<void()> &check)
{
    for (const ZMobiusPCType type : {ZMOB_PC_ORIG, ZMOB_PC_SYM1, ZMOB_PC_SYM2}) {
        GJP.ZMobius_PC_Type(type);
        check();
    }
}

// The links change while one operator lives.
void check_dslash(Lattice &lattice)
{
    CgArg arg = cg_arg(0.1);
    Field in(lattice, 1, 5), ours(lattice, 1), theirs(lattice, 1);
    DiracOpDwf op(lattice, ours, in, &arg, CNV_FRM_NO);
    uint64_t seed = 1;
    for (const ChkbType cb : {CHKB_EVEN, CHKB_ODD})
        for (const DagType dag : {DAG_NO, DAG_YES}) {
            if (cb == CHKB_EVEN)
                fill_links(lattice, seed++);
            else if (UniqueID() == NumNodes() - 1) // one number on one rank
                *reinterpret_cast<Float *>(lattice.GaugeField() + 7) += 1;
            op.Dslash(ours, in, cb, dag);
            in_plain_cps([&] { op.Dslash(theirs, in, cb, dag); });
            assert_below(ours.distance_from(theirs), 1e-15);
            assert_true(ours.distance_from(theirs) > 0);
        }
}

void dslash_follows_the_links(void **)
{
    GnoneFdwf lattice;
    check_dslash(lattice);
    fill_links(lattice, 1); // the next lattice checks that they are in SU(3)
}

void shamir_solves(void **)
{
    GnoneFdwf lattice;
    check_cg<DiracOpDwf>(lattice);
    check_shifted_cg<DiracOpDwf>(lattice);
    check_propagator(lattice);
}

void mobius_solves(void **)
{
    GnoneFmobius lattice;
    for_each_preconditioner([&] {
        check_cg<DiracOpMobius>(lattice);
        check_shifted_cg<DiracOpMobius>(lattice);
    });
    check_propagator(lattice);
}

// Fzmobius has no calls of its own for HMC, so these go to its operator.
void zmobius_solves(void **)
{
    std::vector<Complex> b, c;
    for (int s = 0; s < test_ls; s++) {
        b.emplace_back(1.2 + 0.1 * s, 0.05 * (s - 2));
        c.emplace_back(0.3 + 0.05 * s, 0.03 * (3 - s));
    }
    GJP.ZMobius_b(reinterpret_cast<Float *>(b.data()), test_ls);
    GJP.ZMobius_c(reinterpret_cast<Float *>(c.data()), test_ls);
    GnoneFzmobius lattice;
    // CPS's own hop reads these, and CPS 5.3.1 leaves them unset for this action.
    static_cast<Dwf *>(lattice.FdiracOpInitPtr())->zmobius_b = b;
    static_cast<Dwf *>(lattice.FdiracOpInitPtr())->zmobius_c = c;
    for_each_preconditioner([&] {
        fill_links(lattice, 1);
        CgArg arg = cg_arg(0.1);
        Field source(lattice, 1, 5), x(lattice, 1), shifted(lattice, 1);
        Float shift = 0.01, residual = test_tolerance;
        Vector *list[] = {shifted};
        {
            DiracOpZMobius op(lattice, x, source, &arg, CNV_FRM_NO);
            DiracOp &base = op;
            base.InvCg(&arg.true_rsd);
            base.MInvCG(list, source, std::pow(source.norm(), 2), &shift, 1, 0, &residual, MULTI,
                        nullptr);
        }
        assert_below(normal_residual<DiracOpZMobius>(lattice, arg, x, source), residual_limit);
        assert_below(normal_residual<DiracOpZMobius>(lattice, arg, shifted, source, shift),
                     residual_limit);
    });
    check_propagator(lattice);
}

void an_operator_keeps_its_own_mass(void **)
{
    GnoneFdwf lattice;
    fill_links(lattice, 1);
    CgArg arg = cg_arg(0.5);
    Field b(lattice, 1, 5), x(lattice, 1);
    {
        DiracOpDwf op(lattice, x, b, &arg, CNV_FRM_NO);
        arg.mass = 0.2;
        op.InvCg(&arg.true_rsd);
    }
    assert_below(normal_residual<DiracOpDwf>(lattice, cg_arg(0.5), x, b), residual_limit);
}

// Five iterations would end the run if the shim took the solve.
void assert_left_to_cps(Lattice &lattice)
{
    fill_links(lattice, 1);
    CgArg arg = cg_arg(0.1, test_tolerance, 5);
    Field b(lattice, 1, 5), linked(lattice, 1), plain(lattice, 1);
    lattice.FmatEvlInv(linked, b, &arg, CNV_FRM_NO);
    in_plain_cps([&] { lattice.FmatEvlInv(plain, b, &arg, CNV_FRM_NO); });
    assert_below(linked.distance_from(plain), 1e-13);
}

void other_operators_are_left_to_cps(void **)
{
    {
        GnoneFwilson lattice;
        assert_left_to_cps(lattice);
    }
    {
        GJP.DwfA5Inv(0.9);
        GnoneFdwf lattice;
        assert_left_to_cps(lattice);
        GJP.DwfA5Inv(1);
    }
    {
        GnoneFdwf lattice;
        CgArg arg = cg_arg(0.1);
        Field in(lattice, 1, 5), linked(lattice, 1), plain(lattice, 1);
        DiracOpDwf op(lattice, linked, in, &arg, CNV_FRM_NO);
        GJP.EnableEOFA();
        op.MatPc(linked, in);
        GJP.DisableEOFA();
        in_plain_cps([&] { op.MatPc(plain, in); });
        assert_below(linked.distance_from(plain), 0);
    }
    GJP.ZMobius_PC_Type(ZMOB_PC_SYM3);
    GnoneFmobius lattice;
    assert_left_to_cps(lattice);
    GJP.ZMobius_PC_Type(ZMOB_PC_SYM2);
}

// Returns the residual after a solve that has too few iterations.
double solve_too_briefly()
{
    GnoneFdwf lattice;
    fill_links(lattice, 1);
    CgArg arg = cg_arg(0.1, test_tolerance, 20);
    Field b(lattice, 1, 5), x(lattice, 1);
    assert_int_equal(lattice.FmatEvlInv(x, b, &arg, CNV_FRM_NO), 20);
    assert_below(std::abs(normal_residual<DiracOpDwf>(lattice, arg, x, b) - arg.true_rsd), 1e-14);
    return arg.true_rsd;
}

void capped_solves_return(void **)
{
    with_mode(dwf_cps::Mode::capped, [] {
        const double residual = solve_too_briefly();
        assert_true(residual > test_tolerance && residual < 0.5);
    });
}

void cycles_leak_nothing(void **)
{
    GnoneFdwf lattice;
    Field b(lattice, 1, 5);
    assert_cycles_leak_nothing([&](int i) {
        if (i % 2 == 0)
            fill_links(lattice, i);
        CgArg arg = cg_arg(i % 2 == 0 ? 0.5 : 1, 0.3);
        Field x(lattice, 1);
        lattice.FmatEvlInv(x, b, &arg, CNV_FRM_NO);
    });
}

template <typename Action, typename Op> void run_benchmark(const Benchmark &problem)
{
    Action action;
    Lattice &lattice = action;
    Field b(lattice, 1, 5);
    const auto solve = [&](uint64_t links) {
        fill_links(lattice, links);
        CgArg arg = cg_arg(problem.mass, problem.tolerance);
        Field x(lattice, 1);
        Timing timing = {};
        timing.seconds =
            seconds_taken([&] { timing.iterations = lattice.FmatEvlInv(x, b, &arg, CNV_FRM_NO); });
        timing.residual = normal_residual<Op>(lattice, arg, x, b);
        return timing;
    };
    const Timing first = solve(1), next = solve(2);
    Timing host = {};
    in_plain_cps([&] { host = solve(2); });
    if (UniqueID() == 0)
        problem.report("CPS FmatEvlInv", host, first, next);
}

int benchmark(const Benchmark &problem)
{
    const int extent = static_cast<int>(problem.extent);
    initialize_job({{extent, extent, extent, extent}}, static_cast<int>(problem.ls));
    if (problem.action == "Fdwf")
        run_benchmark<GnoneFdwf, DiracOpDwf>(problem);
    else if (problem.action == "Fmobius")
        run_benchmark<GnoneFmobius, DiracOpMobius>(problem);
    else
        return std::fputs("the action must be Fdwf or Fmobius\n", stderr), 2;
    return 0;
}

int run(int argc, char **argv)
{
    const std::string job = argc > 1 ? argv[1] : "";
    if (job == "benchmark")
        return benchmark(Benchmark(argc, argv));
    if (job == "cycles") {
        initialize_job({{4, 2, 2, 4}}, 4);
        const CMUnitTest tests[] = {cmocka_unit_test(cycles_leak_nothing)};
        return cmocka_run_group_tests(tests, nullptr, nullptr);
    }
    initialize_job(test_dims, test_ls);
    if (job == "unconverged")
        return std::printf("the run went on, at residual %g\n", solve_too_briefly());
    const CMUnitTest tests[] = {cmocka_unit_test(dslash_follows_the_links),
                                cmocka_unit_test(shamir_solves),
                                cmocka_unit_test(mobius_solves),
                                cmocka_unit_test(zmobius_solves),
                                cmocka_unit_test(an_operator_keeps_its_own_mass),
                                cmocka_unit_test(other_operators_are_left_to_cps),
                                cmocka_unit_test(capped_solves_return)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

} // namespace

int main(int argc, char **argv)
{
    Start(&argc, &argv);
    const int status = run(argc, argv);
    dwf_cps::release();
    QMP_finalize_msg_passing();
    return status;
}
