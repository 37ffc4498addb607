// A CPS job with fields made by formula, and residuals under CPS's own operators.
#ifndef TESTS_HOSTS_CPS_SETUP_H
#define TESTS_HOSTS_CPS_SETUP_H

#include <array>
#include <cmath>
#include <vector>

#include <config.h>

#include <alg/do_arg.h>
#include <util/dirac_op.h>
#include <util/gjp.h>
#include <util/lattice.h>

#include "dwf_cps.h"
#include "host_test.h"

using cps::Float;
using cps::GJP;

inline void initialize_job(std::array<int, 4> dims, int ls)
{
    cps::DoArg job;
    job.x_sites = dims[0];
    job.y_sites = dims[1];
    job.z_sites = dims[2];
    job.t_sites = dims[3];
    job.s_sites = ls;
    job.x_node_sites = job.y_node_sites = job.z_node_sites = job.t_node_sites = 0;
    job.x_nodes = job.y_nodes = job.z_nodes = job.t_nodes = job.s_nodes = job.s_node_sites = 0;
    job.x_bc = job.z_bc = cps::BND_CND_PRD;
    job.y_bc = job.t_bc = cps::BND_CND_APRD;
    job.start_conf_kind = cps::START_CONF_ORD;
    job.start_seed_kind = cps::START_SEED_FIXED;
    job.dwf_height = test_m5;
    job.dwf_a5_inv = 1;
    job.verbose_level = 0;
    job.checksum_level = 0;
    GJP.Initialize(job);
    cps::DoArgExt extension;
    extension.mobius_b_coeff = 1.5;
    extension.mobius_c_coeff = 0.5;
    extension.zmobius_b_coeff = {};
    extension.zmobius_c_coeff = {};
    GJP.InitializeExt(extension);
}

// Writes straight into CPS's array, of which CPS keeps no record.
inline void fill_links(cps::Lattice &lattice, uint64_t seed)
{
    auto *links = reinterpret_cast<double(*)[4][3][3][2]>(lattice.GaugeField());
    for (size_t site = 0; site < GJP.VolNodeSites(); site++) {
        uint64_t global = 0, stride = 1;
        for (int mu = 0, rest = site; mu < 4; rest /= GJP.NodeSites(mu), mu++) {
            global += stride * (rest % GJP.NodeSites(mu) + GJP.NodeCoor(mu) * GJP.NodeSites(mu));
            stride *= GJP.Sites(mu);
        }
        for (int mu = 0; mu < 4; mu++)
            fixture_link(seed, link_noise, global, mu, links[site][mu]);
    }
}

inline cps::CgArg cg_arg(double mass, double tolerance = test_tolerance, int limit = 5000)
{
    cps::CgArg arg;
    arg.mass = mass;
    arg.stop_rsd = tolerance;
    arg.max_num_iter = limit;
    arg.Inverter = cps::CG;
    return arg;
}

// A fermion field on `halves` checkerboards: zero, or noise if it has a seed.
class Field
{
  public:
    Field(const cps::Lattice &lattice, int halves, uint64_t seed = 0)
        : values_(size_t{1} * halves * GJP.VolNodeSites() / 2 * lattice.FsiteSize())
    {
        for (size_t i = 0; seed != 0 && i < values_.size(); i++)
            values_[i] = fixture_uniform(seed, cps::UniqueID() * values_.size() + i);
    }
    operator cps::Vector *()
    {
        return reinterpret_cast<cps::Vector *>(values_.data());
    }
    void add(double factor, const Field &other)
    {
        for (size_t i = 0; i < values_.size(); i++)
            values_[i] += factor * other.values_[i];
    }
    double norm() const
    {
        Float sum = 0;
        for (const double value : values_)
            sum += value * value;
        cps::glb_sum(&sum);
        return std::sqrt(sum);
    }
    double distance_from(const Field &expected) const
    {
        Field difference = *this;
        difference.add(-1, expected);
        return difference.norm() / expected.norm();
    }

  private:
    std::vector<double> values_;
};

inline void with_mode(dwf_cps::Mode mode, const std::function<void()> &work)
{
    dwf_cps::mode() = mode;
    work();
    dwf_cps::mode() = dwf_cps::Mode::strict;
}

inline void in_plain_cps(const std::function<void()> &work)
{
    with_mode(dwf_cps::Mode::off, work);
}

// Of (M^+ M + shift) x = b on odd sites.
template <typename Op>
double normal_residual(cps::Lattice &lattice, cps::CgArg arg, Field &x, const Field &b,
                       double shift = 0)
{
    Field image(lattice, 1);
    in_plain_cps([&] { Op(lattice, image, x, &arg, cps::CNV_FRM_NO).MatPcDagMatPc(image, x); });
    image.add(shift, x);
    return image.distance_from(b);
}

#endif
