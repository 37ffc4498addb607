// DWF_INVERTER, in Chroma's three factories of five-dimensional solvers (docs/chroma.md).
#include "dwf_chroma.h"

#include <cmath>
#include <random>

#include <chromabase.h>

#include <actions/ferm/invert/multi_syssolver_mdagm_factory.h>
#include <actions/ferm/invert/syssolver_linop_factory.h>
#include <actions/ferm/invert/syssolver_mdagm_factory.h>

#include "../workspace.h"
#include "measure.h"

#if defined(QDP_IS_QDPJIT) || defined(ARCH_SCALARVEC) || defined(ARCH_PARSCALARVEC)
#error "the shim needs the scalar or the parscalar build of QDP++"
#endif
static_assert(Nd == 4 && Nc == 3 && Ns == 4, "the shim needs Nd = 4, Nc = 3, Ns = 4");

namespace Chroma
{
namespace DwfInverterEnv
{
namespace
{

const char name[] = "DWF_INVERTER";
constexpr double agreement = 100 * epsilon; // of two operators that are the same

struct Host {
#ifdef ARCH_PARSCALAR
    static constexpr bool on_qmp = true;
#else
    static constexpr bool on_qmp = false;
#endif
    static void fail(const std::string &text)
    {
        // Another rank's abort could end the primary one before QDPIO::cerr has written.
        std::cerr << name << ": " << text << std::endl;
        QDP_abort(1);
    }
    static void warn(const std::string &text)
    {
        QDPIO::cerr << name << ": warning: " << text << std::endl;
    }
    static const char *how_to_cap()
    {
        return "Set <Capped>true</Capped> to accept such solves";
    }
};
using Workspace = dwf_shim::Workspace<Host>;

struct Kept {
    Workspace workspace;
    std::vector<int64_t> site_table;
    uint64_t links_owner; // the solver whose links the workspace holds
};

// Not destroyed at exit, when QMP is gone.
Kept *kept = nullptr;

Kept *create_kept(int ls)
{
    dwf_lattice_params params = {};
    std::copy_n(Layout::lattSize().slice(), 4, params.dims);
    std::copy_n(Layout::logicalSize().slice(), 4, params.ranks);
    params.rank_coords = Layout::nodeCoord().slice();
    params.ls = ls;
    std::vector<int64_t> table(Layout::sitesOnNode());
    const multi1d<int> &local = Layout::subgridLattSize();
    for (int site = 0; site < Layout::sitesOnNode(); site++) {
        const multi1d<int> x = Layout::siteCoords(Layout::nodeNumber(), site);
        int64_t lexicographic = 0;
        for (int mu = 3; mu >= 0; mu--)
            lexicographic = lexicographic * local[mu] + x[mu] % local[mu];
        table[lexicographic] = site;
    }
    return new Kept{Workspace(params), std::move(table), 0};
}

dwf_layout host_layout()
{
    return dwf_layout_qdp(sizeof(REAL) == sizeof(double) ? DWF_DOUBLE : DWF_SINGLE,
                          kept->site_table.data());
}

template <typename Field> std::vector<void *> slices(const multi1d<Field> &field)
{
    std::vector<void *> pointers(field.size());
    for (int s = 0; s < field.size(); s++)
        pointers[s] = field[s].getF();
    return pointers;
}

template <typename T> T read_or(XMLReader &xml, const char *tag, T value)
{
    if (xml.count(tag) != 0)
        read(xml, tag, value);
    return value;
}

// Chroma's solvers have two names for each of these parameters.
template <typename T>
T read_either(XMLReader &xml, const std::string &tag, const std::string &other)
{
    if (xml.count(tag) + xml.count(other) != 1)
        Host::fail("give one <" + tag + "> or one <" + other + ">");
    T value;
    read(xml, xml.count(tag) != 0 ? tag : other, value);
    return value;
}

dwf_action read_action(XMLReader &xml, int ls)
{
    if (xml.count("OverMass") == 0 || xml.count("Mass") == 0)
        Host::fail("a multi-shift solve needs <OverMass> and <Mass>, and for NEF <b5> and <c5>");
    // Through Real, so that they are rounded as the action's own are.
    const auto number = [&](const char *tag, double value) {
        return toDouble(read_or(xml, tag, Real(value)));
    };
    return dwf_mobius(ls, number("OverMass", 0), number("Mass", 0), number("b5", 1),
                      number("c5", 0));
}

// One of Chroma's operators, as libdwf has it. `mode` is DWF_NORMAL if `op` is already M^+ M.
class System
{
  public:
    System(XMLReader &parent, const std::string &path, const State &state, const Operator &op,
           dwf_mode mode)
        : state_(state), op_(op), odd_(&op->subset() == &rb[1])
    {
        static uint64_t solvers = 0;
        id_ = ++solvers;
        XMLReader xml(parent, path);
        tolerances_ = read_either<multi1d<double>>(xml, "RsdTarget", "RsdCG");
        max_iterations_ = read_either<int>(xml, "MaxIter", "MaxCG");
        capped_ = read_or(xml, "Capped", false);
        refuse_unsupported(mode);
        action_ = mode == DWF_NORMAL ? read_action(xml, size()) : measure_action(op, state);
        compare_operators(mode);
    }

    int size() const
    {
        return op_->size();
    }

    const Subset &subset() const
    {
        return op_->subset();
    }

    // Op psi = chi, or Op^+ Op psi = chi.
    SystemSolverResults_t solve(dwf_mode mode, Fermion5 &psi, const Fermion5 &chi) const
    {
        dwf_operator *op = activate(action_);
        if (psi.size() != size())
            make_zero(psi, size());
        dwf_fermion *b = load(0, chi), *x = load(1, psi);
        const dwf_solve_params params =
            dwf_shim::solve_params(tolerance(0, 1), max_iterations_, true);
        const dwf_user_operator whole = whole_normal_operator(op);
        dwf_solve_stats stats = {};
        dwf_status status;
        if (mode == DWF_PLAIN)
            status = odd_ ? dwf_solve_schur(op, DWF_SCHUR_ASYM, x, b, &params, &stats)
                          : dwf_solve(op, x, b, &params, &stats);
        else
            status = odd_ ? dwf_solve_normal(op, DWF_SCHUR_ASYM, x, b, &params, &stats)
                          : dwf_solve_user(&whole, x, b, &params, &stats);
        SystemSolverResults_t result = conclude(status, {stats}, b);
        store(psi, x);
        return result;
    }

    SystemSolverResults_t solve(multi1d<Fermion5> &psi, const multi1d<Real> &values,
                                const Fermion5 &chi) const
    {
        dwf_operator *op = activate(action_);
        const int count = values.size();
        std::vector<dwf_shift> shifts(count);
        for (int k = 0; k < count; k++)
            shifts[k] = {toDouble(values[k]), tolerance(k, count), field(k + 1)};
        const dwf_fermion *b = load(0, chi);
        const dwf_solve_params params = dwf_shim::solve_params(0, max_iterations_, false);
        const dwf_user_operator whole = whole_normal_operator(op);
        std::vector<dwf_solve_stats> stats(count);
        const dwf_status status =
            odd_ ? dwf_solve_shifted(op, DWF_SCHUR_ASYM, shifts.data(), count, b, &params,
                                     stats.data())
                 : dwf_solve_user_shifted(&whole, shifts.data(), count, b, &params, stats.data());
        SystemSolverResults_t result = conclude(status, stats, b);
        if (psi.size() < count)
            psi.resize(count);
        for (int k = 0; k < count; k++) {
            make_zero(psi[k], size());
            store(psi[k], shifts[k].x);
        }
        return result;
    }

  private:
    void refuse_unsupported(dwf_mode mode) const
    {
        const bool domain_wall = mode == DWF_NORMAL || dynamic_cast<Preconditioned *>(&*op_) ||
                                 dynamic_cast<Unpreconditioned *>(&*op_);
        if (!domain_wall || !(odd_ || &subset() == &all))
            Host::fail("the action must be DWF or NEF, preconditioned or not");
        if (size() < 2)
            Host::fail("N5 must be 2 or more");
        if (state_->getBC().nontrivialP())
            Host::fail("boundary conditions that change the fermion field are not supported");
    }

    // Applies both operators to one vector. QDP++'s generator is left alone: HMC draws from it.
    void compare_operators(dwf_mode mode)
    {
        Fermion5 in, out;
        make_zero(in, size());
        make_zero(out, size());
        std::minstd_rand generator(Layout::nodeNumber() + 1);
        for (void *slice : slices(in))
            for (int i = 0; i < subset().numSiteTable(); i++)
                std::generate_n(static_cast<REAL *>(slice) + size_t{24} * subset().siteTable()[i],
                                24, [&] { return generator() * 1e-9 - 1; });
        (*op_)(out, in, PLUS);
        const double mismatch = relative_difference(action_, mode, in, out);
        if (mismatch <= agreement)
            return;
        // The Pauli-Villars solver is given the same parameters as the action's.
        const dwf_action pauli_villars = dwf_pauli_villars(&action_);
        if (mode == DWF_NORMAL && relative_difference(pauli_villars, mode, in, out) <= agreement) {
            action_ = pauli_villars;
            return;
        }
        std::ostringstream text;
        text << "Chroma's operator differs by " << mismatch << " from the one with OverMass "
             << action_.m5 << ", Mass " << action_.mass << ", b5 " << action_.b[0].re << ", c5 "
             << action_.c[0].re << ". "
             << (mode == DWF_NORMAL ? "These must be the action's. " : "")
             << "Anisotropy, and coefficients that vary with s, are not supported";
        Host::fail(text.str());
    }

    double relative_difference(const dwf_action &action, dwf_mode mode, const Fermion5 &in,
                               const Fermion5 &out) const
    {
        dwf_operator *op = activate(action);
        dwf_fermion *ours = field(1);
        Workspace::check(
            dwf_operator_apply(op, odd_ ? DWF_SCHUR_ASYM : DWF_M, mode, ours, load(0, in)));
        const dwf_fermion *theirs = load(0, out);
        Workspace::check(dwf_fermion_axpy(ours, {-1, 0}, theirs));
        return norm(ours) / norm(theirs);
    }

    // Solvers take turns with one workspace. A state's links never change.
    dwf_operator *activate(const dwf_action &action) const
    {
        if (!kept)
            kept = create_kept(size());
        if (kept->links_owner != id_) {
            const dwf_layout layout = host_layout();
            Workspace::check(dwf_gauge_import(kept->workspace.gauge(), &layout,
                                              slices(state_->getLinks()).data()));
            kept->links_owner = id_;
        }
        return kept->workspace.operator_for(action);
    }

    dwf_fermion *field(size_t slot) const
    {
        return kept->workspace.field(slot, size(), odd_ ? DWF_ODD : DWF_WHOLE);
    }

    dwf_fermion *load(size_t slot, const Fermion5 &from) const
    {
        if (from.size() != size())
            Host::fail("the source does not have N5 slices");
        const dwf_layout layout = host_layout();
        Workspace::check(dwf_fermion_import(field(slot), &layout, slices(from).data()));
        return field(slot);
    }

    static void store(Fermion5 &to, const dwf_fermion *from)
    {
        const dwf_layout layout = host_layout();
        Workspace::check(dwf_fermion_export(from, &layout, slices(to).data()));
    }

    static double norm(const dwf_fermion *field)
    {
        double squared = 0;
        Workspace::check(dwf_fermion_norm2(field, &squared));
        return std::sqrt(squared);
    }

    static dwf_user_operator whole_normal_operator(dwf_operator *op)
    {
        dwf_user_operator normal = {};
        normal.apply = [](dwf_mode, dwf_fermion *out, const dwf_fermion *in, void *user) {
            return dwf_operator_apply(static_cast<dwf_operator *>(user), DWF_M, DWF_NORMAL, out,
                                      in);
        };
        normal.user = op;
        normal.positive = normal.has_single = true;
        return normal;
    }

    double tolerance(int k, int count) const
    {
        if (tolerances_.size() != 1 && tolerances_.size() != count)
            Host::fail("give one tolerance, or one for each shift");
        return dwf_shim::tolerance(tolerances_[tolerances_.size() == 1 ? 0 : k]);
    }

    SystemSolverResults_t conclude(dwf_status status, const std::vector<dwf_solve_stats> &all_stats,
                                   const dwf_fermion *source) const
    {
        Workspace::check_solve(status, all_stats, capped_);
        double residual = 0;
        for (const dwf_solve_stats &stats : all_stats)
            residual = std::max(residual, stats.residual);
        SystemSolverResults_t result;
        result.n_count = dwf_shim::most_iterations(all_stats);
        result.resid = residual * norm(source);
        QDPIO::cout << name << ": " << result.n_count << " iterations, relative residual "
                    << residual << ", " << all_stats[0].seconds << " s" << std::endl;
        return result;
    }

    State state_;
    Operator op_;
    bool odd_, capped_;
    uint64_t id_;
    multi1d<double> tolerances_;
    int max_iterations_;
    dwf_action action_;
};

// What the three products have in common. `Given` is what Chroma's operator stands for.
template <typename Product, dwf_mode Given> struct Solver : Product {
    Solver(XMLReader &xml, const std::string &path, const State &state, const Operator &op)
        : system(xml, path, state, op, Given)
    {
    }
    int size() const override
    {
        return system.size();
    }
    const Subset &subset() const override
    {
        return system.subset();
    }
    const System system;
};

template <typename Product, dwf_mode Solved> struct SingleSolver : Solver<Product, DWF_PLAIN> {
    using Solver<Product, DWF_PLAIN>::Solver;
    SystemSolverResults_t operator()(Fermion5 &psi, const Fermion5 &chi) const override
    {
        return this->system.solve(Solved, psi, chi);
    }
};

using MultiProduct = MdagMMultiSystemSolverArray<LatticeFermion>;
struct MultiSolver : Solver<MultiProduct, DWF_NORMAL> {
    using Solver::Solver;
    SystemSolverResults_t operator()(multi1d<Fermion5> &psi, const multi1d<Real> &shifts,
                                     const Fermion5 &chi) const override
    {
        return system.solve(psi, shifts, chi);
    }
};

template <typename Factory, typename Product, typename Made> bool offer()
{
    return Factory::Instance().registerObject(
        name, [](XMLReader &xml, const std::string &path, State state, Operator op) -> Product * {
            return new Made(xml, path, state, op);
        });
}

} // namespace

bool registerAll()
{
    using LinOp = LinOpSystemSolverArray<LatticeFermion>;
    using MdagM = MdagMSystemSolverArray<LatticeFermion>;
    static const bool success =
        offer<TheLinOpFermSystemSolverArrayFactory, LinOp, SingleSolver<LinOp, DWF_PLAIN>>() &&
        offer<TheMdagMFermSystemSolverArrayFactory, MdagM, SingleSolver<MdagM, DWF_NORMAL>>() &&
        offer<TheMdagMFermMultiSystemSolverArrayFactory, MultiProduct, MultiSolver>();
    return success;
}

void release()
{
    delete kept;
    kept = nullptr;
}

// Asking the linker for this symbol takes the shim out of its archive.
extern "C" const bool dwf_chroma_linked = registerAll();

} // namespace DwfInverterEnv
} // namespace Chroma
