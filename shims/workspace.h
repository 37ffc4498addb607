// What both shims keep from one solver to the next, and how they judge the end of a solve.
#ifndef DWF_SHIMS_WORKSPACE_H
#define DWF_SHIMS_WORKSPACE_H

#include <algorithm>
#include <limits>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "dwf/config.h"
#include "dwf/dwf.h"
#include "dwf/qmp.h"

namespace dwf_shim
{

template <typename T, void (*Destroy)(T *)> struct Destroyer {
    void operator()(T *handle) const
    {
        Destroy(handle);
    }
};
template <typename T, void (*Destroy)(T *)> using Owned = std::unique_ptr<T, Destroyer<T, Destroy>>;

// To both hosts a tolerance or a limit of zero is just that. To libdwf it asks for the default.
inline double tolerance(double asked)
{
    return asked == 0 ? std::numeric_limits<double>::min() : asked;
}

inline dwf_solve_params solve_params(double asked_tolerance, int max_iterations, bool use_guess)
{
    dwf_solve_params params = {};
    params.tolerance = tolerance(asked_tolerance);
    params.max_iterations = std::max(max_iterations, 1);
    params.use_guess = use_guess;
    return params;
}

// Host gives: on_qmp; fail(text), which ends the run; warn(text); and how_to_cap(), the advice that
// goes with a solve that has not converged.
template <typename Host> class Workspace
{
  public:
    explicit Workspace(dwf_lattice_params params)
    {
        params.comm = create_comm();
        const Owned<dwf_comm, dwf_comm_destroy> comm(params.comm);
        dwf_lattice *new_lattice = nullptr;
        check(dwf_lattice_create(&new_lattice, &params));
        lattice_.reset(new_lattice);
        dwf_gauge *new_gauge = nullptr;
        check(dwf_gauge_create(&new_gauge, new_lattice));
        gauge_.reset(new_gauge);
    }

    static void check(dwf_status status)
    {
        if (status != DWF_OK)
            Host::fail(dwf_error_message());
    }

    // A capped solve may end above its tolerance. No solve may end in any other failure.
    static void check_solve(dwf_status status, const std::vector<dwf_solve_stats> &all, bool capped)
    {
        if (!fell_short(status))
            return check(status);
        std::ostringstream text;
        text << "no convergence: " << dwf_error_message();
        for (const dwf_solve_stats &stats : all)
            if (stats.status != DWF_OK && !fell_short(stats.status))
                Host::fail(text.str() + "; another shift: " + dwf_status_name(stats.status));
        if (!capped)
            Host::fail(text.str() + ". " + Host::how_to_cap());
        Host::warn(text.str());
    }

    dwf_lattice *lattice() const
    {
        return lattice_.get();
    }

    dwf_gauge *gauge() const
    {
        return gauge_.get();
    }

    // Hosts fold their boundary conditions into the links.
    dwf_operator *operator_for(dwf_action action)
    {
        action.boundary = dwf_boundary_periodic();
        if (operator_) {
            check(dwf_operator_set_action(operator_.get(), &action));
        } else {
            dwf_operator *created = nullptr;
            check(dwf_operator_create(&created, gauge(), &action));
            operator_.reset(created);
        }
        return operator_.get();
    }

    // The field in that slot, which is made anew only if its shape has changed.
    dwf_fermion *field(size_t slot, int ls, dwf_parity parity)
    {
        if (slot >= fields_.size())
            fields_.resize(slot + 1);
        auto &kept = fields_[slot];
        if (kept) {
            const dwf_fermion_info info = dwf_fermion_describe(kept.get());
            if (info.ls == ls && info.parity == parity)
                return kept.get();
            kept.reset();
        }
        dwf_fermion *created = nullptr;
        check(dwf_fermion_create(&created, lattice(), ls, DWF_DOUBLE, parity));
        kept.reset(created);
        return created;
    }

  private:
    static bool fell_short(dwf_status status)
    {
        return status == DWF_LIMIT_REACHED || status == DWF_STALLED;
    }

    static dwf_comm *create_comm()
    {
        static_assert(DWF_HAVE_QMP || !Host::on_qmp,
                      "build libdwf with the QMP that the host uses");
        dwf_comm *comm = nullptr;
#if DWF_HAVE_QMP
        if (Host::on_qmp)
            check(dwf_comm_create_qmp(&comm));
#endif
        return comm;
    }

    Owned<dwf_lattice, dwf_lattice_destroy> lattice_;
    Owned<dwf_gauge, dwf_gauge_destroy> gauge_;
    Owned<dwf_operator, dwf_operator_destroy> operator_;
    std::vector<Owned<dwf_fermion, dwf_fermion_destroy>> fields_;
};

inline int most_iterations(const std::vector<dwf_solve_stats> &all)
{
    int64_t most = 0;
    for (const dwf_solve_stats &stats : all)
        most = std::max(most, stats.iterations);
    return static_cast<int>(most);
}

} // namespace dwf_shim

#endif
