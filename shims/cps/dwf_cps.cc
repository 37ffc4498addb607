// Takes over dwf_dslash_4 and the CG solves of CPS's domain-wall operators (docs/cps.md). The
// linker sends CPS's calls here, by the options in dwf_cps.wrap, and still gives us the originals.
#include "dwf_cps.h"

#include <strings.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <typeinfo>

#include <config.h>
#include <util/dirac_op.h>
#include <util/dwf.h>
#include <util/error.h>
#include <util/gjp.h>
#include <util/lattice.h>
#include <util/verbose.h>

#include "../workspace.h"

using cps::DiracOp;
using cps::Float;
using cps::GJP;
using cps::Vector;

static_assert(std::is_same<Float, double>::value, "the shim needs a double-precision CPS");

// Declares wrap_<name>, which the linker calls in place of `symbol`, and real_<name>, which is
// CPS's own. A member function takes its object as the first argument.
#define WRAPPED(result, name, parameters, symbol)                                                  \
    result wrap_##name parameters asm("__wrap_" symbol);                                           \
    result real_##name parameters asm("__real_" symbol)

namespace dwf_cps
{

WRAPPED(void, dslash_4, (Vector *, cps::Matrix *, Vector *, int, int, cps::Dwf *),
        "_ZN3cps12dwf_dslash_4EPNS_6VectorEPNS_6MatrixES1_iiPNS_3DwfE");
WRAPPED(int, cg_on_own_fields, (DiracOp *, Float *), "_ZN3cps7DiracOp5InvCgEPd");
WRAPPED(int, cg, (DiracOp *, Vector *, Vector *, Float *),
        "_ZN3cps7DiracOp5InvCgEPNS_6VectorES2_Pd");
WRAPPED(int, shifted_cg,
        (DiracOp *, Vector **, Vector *, Float, Float *, int, int, Float *,
         cps::MultiShiftSolveType, Float *),
        "_ZN3cps7DiracOp6MInvCGEPPNS_6VectorES2_dPdiiS4_NS_19MultiShiftSolveTypeES4_");

// Asking for this symbol takes the shim out of its archive wherever that is on the link line.
extern "C" const bool dwf_cps_linked = true;

namespace
{

struct Cps {
#ifdef USE_QMP
    static constexpr bool on_qmp = true;
#else
    static constexpr bool on_qmp = false;
#endif
    // CPS reads a format's arguments twice, and may crash before it has flushed its output.
    static void fail(std::string text)
    {
        std::fprintf(stderr, "libdwf: %s\n", text.c_str());
        std::fflush(nullptr);
        std::replace(text.begin(), text.end(), '%', '_');
        cps::ERR.General("libdwf", "shim", (text + "\n").c_str());
    }
    static void warn(const std::string &text)
    {
        cps::VRB.Warn("libdwf", "shim", "%s\n", text.c_str());
    }
    static const char *how_to_cap()
    {
        return "Set DWF_CPS=capped to accept such solves";
    }
};
using Workspace = dwf_shim::Workspace<Cps>;

struct Kept {
    Workspace workspace;
    std::vector<Float> links; // as they were last imported
};

// Not destroyed at exit, when QMP may be gone.
Kept *kept = nullptr;

Workspace &current_workspace()
{
    dwf_lattice_params params = {};
    int coords[4];
    for (int mu = 0; mu < 4; mu++) {
        params.dims[mu] = GJP.Sites(mu);
        params.ranks[mu] = GJP.Nodes(mu);
        coords[mu] = GJP.NodeCoor(mu);
    }
    params.rank_coords = coords;
    params.ls = GJP.SnodeSites();
    if (kept) {
        const dwf_lattice_info info = dwf_lattice_describe(kept->workspace.lattice());
        if (!std::equal(info.dims, info.dims + 4, params.dims))
            release();
    }
    if (!kept)
        kept = new Kept{Workspace(params), {}};
    return kept->workspace;
}

// CPS gives no notice when links change, so they are compared, which costs far less than a hop.
Workspace &workspace_with(const cps::Matrix *gauge_field)
{
    Workspace &workspace = current_workspace();
    const auto *links = reinterpret_cast<const Float *>(gauge_field);
    const size_t count = size_t{72} * GJP.VolNodeSites();
    Float changed =
        kept->links.size() != count || !std::equal(kept->links.begin(), kept->links.end(), links);
    cps::glb_sum(&changed);
    if (changed != 0) {
        const dwf_layout layout = dwf_layout_cps_links();
        Workspace::check(dwf_gauge_import(workspace.gauge(), &layout, links));
        kept->links.assign(links, links + count);
    }
    return workspace;
}

bool is_ours(int ls)
{
    return mode() != Mode::off && !GJP.Gparity() && !GJP.EOFA() && GJP.Snodes() == 1 &&
           GJP.DwfA5Inv() == 1 && ls % 2 == 0 && ls <= DWF_MAX_LS;
}

// A pointer to a protected member may be taken through a derived class.
struct Protected : DiracOp {
    using DiracOp::f_in;
    using DiracOp::f_out;
    using DiracOp::gauge_field;
    using DiracOp::lat;
    static const cps::Dwf &coefficients(DiracOp &op)
    {
        return *static_cast<cps::Dwf *>(static_cast<Protected &>(op).lat.FdiracOpInitPtr());
    }
};

// An operator keeps a private copy of the mass, which a later change to its CgArg does not reach.
// Only an explicit instantiation may name such a member.
Float mass_of(const cps::DiracOpDwf &op);
Float mass_of(const cps::DiracOpMobius &op);
Float mass_of(const cps::DiracOpZMobius &op);
template <typename Op, Float Op::*Mass> struct MassReader {
    friend Float mass_of(const Op &op)
    {
        return op.*Mass;
    }
};
template struct MassReader<cps::DiracOpDwf, &cps::DiracOpDwf::mass>;
template struct MassReader<cps::DiracOpMobius, &cps::DiracOpMobius::mass>;
template struct MassReader<cps::DiracOpZMobius, &cps::DiracOpZMobius::mass>;

// The odd-site system of one DiracOp.
class System
{
  public:
    // False for an operator that is left to CPS.
    bool attach(DiracOp &op)
    {
        if (!is_ours(GJP.SnodeSites()) || !find_action(op))
            return false;
        workspace_ = &workspace_with(op.*&Protected::gauge_field);
        op_ = workspace_->operator_for(action_);
        return true;
    }

    dwf_fermion *field(size_t slot) const
    {
        return shamir_ ? workspace_->field(slot, action_.ls / 2, DWF_WHOLE)
                       : workspace_->field(slot, action_.ls, DWF_ODD);
    }

    dwf_fermion *load(size_t slot, const Vector *from) const
    {
        dwf_fermion *to = field(slot);
        Workspace::check(shamir_ ? dwf_shamir5d_import(to, DWF_ODD, &layout_, from)
                                 : dwf_fermion_import(to, &layout_, from));
        return to;
    }

    void store(Vector *to, const dwf_fermion *from) const
    {
        Workspace::check(shamir_ ? dwf_shamir5d_export(from, DWF_ODD, &layout_, to)
                                 : dwf_fermion_export(from, &layout_, to));
    }

    dwf_solve_stats solve(dwf_fermion *x, const dwf_fermion *b,
                          const dwf_solve_params &params) const
    {
        dwf_solve_stats stats = {};
        const dwf_status status = shamir_ ? dwf_shamir5d_solve_normal(op_, x, b, &params, &stats)
                                          : dwf_solve_normal(op_, form_, x, b, &params, &stats);
        conclude(status, {stats});
        return stats;
    }

    std::vector<dwf_solve_stats> solve(const std::vector<dwf_shift> &shifts, const dwf_fermion *b,
                                       const dwf_solve_params &params) const
    {
        std::vector<dwf_solve_stats> stats(shifts.size());
        const int count = static_cast<int>(shifts.size());
        conclude(shamir_
                     ? dwf_shamir5d_solve_shifted(op_, shifts.data(), count, b, &params, &stats[0])
                     : dwf_solve_shifted(op_, form_, shifts.data(), count, b, &params, &stats[0]),
                 stats);
        return stats;
    }

  private:
    static void conclude(dwf_status status, const std::vector<dwf_solve_stats> &all)
    {
        Workspace::check_solve(status, all, mode() == Mode::capped);
        for (const dwf_solve_stats &stats : all)
            cps::VRB.Result("libdwf", "CG", "True |res| / |src| = %e, iter = %d, %.3f s\n",
                            stats.residual, static_cast<int>(stats.iterations), stats.seconds);
    }

    // The exact type decides: Fzmobius also makes Shamir operators, and a derived class may have
    // changed the matrix.
    bool find_action(DiracOp &op)
    {
        shamir_ = typeid(op) == typeid(cps::DiracOpDwf);
        if (shamir_) {
            action_ = dwf_shamir(GJP.SnodeSites(), GJP.DwfHeight(),
                                 mass_of(static_cast<cps::DiracOpDwf &>(op)));
            return true;
        }
        if (typeid(op) == typeid(cps::DiracOpMobius)) {
            const cps::Dwf &dwf = Protected::coefficients(op);
            return set_mobius(mass_of(static_cast<cps::DiracOpMobius &>(op)), dwf.zmobius_b.data(),
                              dwf.zmobius_c.data(), dwf.pc_type);
        }
        return typeid(op) == typeid(cps::DiracOpZMobius) && GJP.ZMobius_ls() >= GJP.SnodeSites() &&
               set_mobius(mass_of(static_cast<cps::DiracOpZMobius &>(op)), GJP.ZMobius_b(),
                          GJP.ZMobius_c(), GJP.ZMobius_PC_Type());
    }

    bool set_mobius(Float mass, const cps::Complex *b, const cps::Complex *c,
                    cps::ZMobiusPCType type)
    {
        action_ = dwf_zmobius(GJP.SnodeSites(), GJP.DwfHeight(), mass,
                              reinterpret_cast<const dwf_complex *>(b),
                              reinterpret_cast<const dwf_complex *>(c));
        action_.unit_diagonal = true;
        switch (type) {
        case cps::ZMOB_PC_ORIG: form_ = DWF_SCHUR_ASYM; return true;
        case cps::ZMOB_PC_SYM1: form_ = DWF_SCHUR_LEFT; return true;
        case cps::ZMOB_PC_SYM2: form_ = DWF_SCHUR_RIGHT; return true;
        default: return false;
        }
    }

    const dwf_layout layout_ = dwf_layout_cps_checkerboard();
    dwf_action action_ = {};
    bool shamir_ = false;
    dwf_matrix form_ = DWF_SCHUR_RIGHT;
    Workspace *workspace_ = nullptr;
    dwf_operator *op_ = nullptr;
};

// CPS counts one iteration more than it makes, in its limit and in its result.
int run_cg(const System &system, const cps::CgArg &arg, Vector *out, Vector *in, Float *true_res)
{
    dwf_fermion *x = system.load(1, out);
    const dwf_solve_stats stats = system.solve(
        x, system.load(0, in), dwf_shim::solve_params(arg.stop_rsd, arg.max_num_iter - 1, true));
    system.store(out, x);
    if (true_res)
        *true_res = stats.residual;
    return static_cast<int>(stats.iterations) + 1;
}

Mode mode_from_environment()
{
    const char *text = std::getenv("DWF_CPS");
    if (!text || !*text || strcasecmp(text, "strict") == 0)
        return Mode::strict;
    if (strcasecmp(text, "capped") == 0)
        return Mode::capped;
    if (strcasecmp(text, "off") != 0)
        Cps::fail(std::string("DWF_CPS is \"") + text + "\", and must be strict, capped or off");
    return Mode::off;
}

} // namespace

Mode &mode()
{
    static Mode current = mode_from_environment();
    return current;
}

void release()
{
    delete kept;
    kept = nullptr;
}

void wrap_dslash_4(Vector *out, cps::Matrix *links, Vector *in, int cb, int dag, cps::Dwf *dwf)
{
    if (!is_ours(dwf->ls))
        return real_dslash_4(out, links, in, cb, dag, dwf);
    Workspace &workspace = workspace_with(links);
    dwf_operator *op = workspace.operator_for(dwf_shamir(dwf->ls, 1, 1)); // W needs only Ls
    dwf_fermion *from = workspace.field(0, dwf->ls / 2, DWF_WHOLE);
    dwf_fermion *to = workspace.field(1, dwf->ls / 2, DWF_WHOLE);
    const dwf_layout layout = dwf_layout_cps_checkerboard();
    const dwf_parity parity = cb ? DWF_ODD : DWF_EVEN;
    Workspace::check(dwf_shamir5d_import(from, parity, &layout, in));
    Workspace::check(
        dwf_shamir5d_apply(op, DWF_SHAMIR5D_W, dag ? DWF_ADJOINT : DWF_PLAIN, parity, to, from));
    Workspace::check(dwf_shamir5d_export(to, cb ? DWF_EVEN : DWF_ODD, &layout, out));
}

int wrap_cg_on_own_fields(DiracOp *op, Float *true_res)
{
    System system;
    if (!system.attach(*op))
        return real_cg_on_own_fields(op, true_res);
    return run_cg(system, *op->DiracArg(), op->*&Protected::f_out, op->*&Protected::f_in, true_res);
}

int wrap_cg(DiracOp *op, Vector *out, Vector *in, Float *true_res)
{
    System system;
    if (!system.attach(*op))
        return real_cg(op, out, in, true_res);
    return run_cg(system, *op->DiracArg(), out, in, true_res);
}

// `residuals` comes in as relative tolerances, and goes back as absolute norms.
int wrap_shifted_cg(DiracOp *op, Vector **out, Vector *in, Float in_norm2, Float *shift, int count,
                    int smallest, Float *residuals, cps::MultiShiftSolveType type, Float *weights)
{
    System system;
    const bool can_solve = (type == cps::SINGLE || type == cps::MULTI) && count > 0 &&
                           count <= DWF_MAX_SHIFTS && *std::min_element(shift, shift + count) >= 0;
    if (!can_solve || !system.attach(*op))
        return real_shifted_cg(op, out, in, in_norm2, shift, count, smallest, residuals, type,
                               weights);
    std::vector<dwf_shift> shifts(count);
    for (int k = 0; k < count; k++)
        shifts[k] = {shift[k], dwf_shim::tolerance(residuals[k]), system.field(k + 1)};
    const std::vector<dwf_solve_stats> stats =
        system.solve(shifts, system.load(0, in),
                     dwf_shim::solve_params(residuals[0], op->DiracArg()->max_num_iter, false));
    for (int k = 0; k < count; k++)
        residuals[k] = stats[k].residual * std::sqrt(in_norm2);
    if (type == cps::MULTI) {
        for (int k = 0; k < count; k++)
            system.store(out[k], shifts[k].x);
    } else {
        dwf_fermion *sum = system.load(0, out[0]);
        for (int k = 0; k < count; k++)
            Workspace::check(dwf_fermion_axpy(sum, {weights[k], 0}, shifts[k].x));
        system.store(out[0], sum);
    }
    return dwf_shim::most_iterations(stats);
}

} // namespace dwf_cps
