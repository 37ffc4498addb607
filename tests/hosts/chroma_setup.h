// Chroma's actions and solvers made from XML, as its own programs make them, on fields made by
// formula.
#ifndef TESTS_HOSTS_CHROMA_SETUP_H
#define TESTS_HOSTS_CHROMA_SETUP_H

#include <sstream>

#include <chromabase.h>

#include <actions/ferm/fermacts/eoprec_dwf_fermact_array_w.h>
#include <actions/ferm/fermacts/eoprec_nef_fermact_array_w.h>
#include <actions/ferm/fermacts/fermact_factory_w.h>
#include <actions/ferm/fermacts/unprec_dwf_fermact_array_w.h>
#include <actions/ferm/fermacts/unprec_nef_fermact_array_w.h>
#include <actions/ferm/fermbcs/simple_fermbc_w.h>
#include <actions/ferm/fermstates/simple_fermstate_w.h>
#include <actions/ferm/invert/syssolver_linop_cg_array.h>
#include <actions/ferm/invert/syssolver_mdagm_cg_array.h>

#include "host_test.h"

using namespace Chroma;

using Links = multi1d<LatticeColorMatrix>;
using Fermion5 = multi1d<LatticeFermion>;
using Operator = Handle<LinearOperatorArray<LatticeFermion>>;

// DWF_INVERTER is not among these: the shim must register itself.
inline void start_chroma(std::initializer_list<int> dims)
{
    multi1d<int> size(4);
    std::copy(dims.begin(), dims.end(), &size[0]);
    Layout::setLattSize(size);
    Layout::create();
    EvenOddPrecDWFermActArrayEnv::registerAll();
    EvenOddPrecNEFFermActArrayEnv::registerAll();
    UnprecDWFermActArrayEnv::registerAll();
    UnprecNEFFermActArrayEnv::registerAll();
    WilsonTypeSimpleFermBCEnv::registerAll();
    CreateSimpleFermStateEnv::registerAll();
    LinOpSysSolverCGArrayEnv::registerAll();
    MdagMSysSolverCGArrayEnv::registerAll();
}

template <typename T> std::string tag(const std::string &name, const T &value)
{
    std::ostringstream text;
    text.precision(17);
    text << '<' << name << '>' << value << "</" << name << '>';
    return text.str();
}

inline GroupXML_t inverter(const std::string &parameters, const std::string &type = "DWF_INVERTER")
{
    GroupXML_t group;
    group.id = type;
    group.path = "/InvertParam";
    group.xml = tag("InvertParam", tag("invType", type) + parameters);
    return group;
}

inline std::string target(double tolerance = test_tolerance, int limit = 5000)
{
    return tag("RsdCG", tolerance) + tag("MaxCG", limit);
}

inline uint64_t global_number(int site)
{
    const multi1d<int> x = Layout::siteCoords(Layout::nodeNumber(), site);
    uint64_t number = 0;
    for (int mu = 3; mu >= 0; mu--)
        number = number * Layout::lattSize()[mu] + x[mu];
    return number;
}

inline Links make_links(uint64_t seed)
{
    Links links(4);
    for (int site = 0; site < Layout::sitesOnNode(); site++)
        for (int mu = 0; mu < 4; mu++) {
            double link[3][3][2];
            fixture_link(seed, link_noise, global_number(site), mu, link);
            std::memcpy(static_cast<void *>(&links[mu].elem(site)), link, sizeof link);
        }
    return links;
}

// Zero, or noise if it has a seed.
inline Fermion5 make_field(int ls, uint64_t seed = 0)
{
    Fermion5 field(ls);
    const uint64_t reals = uint64_t{24} * Layout::sitesOnNode();
    for (int s = 0; s < ls; s++)
        for (uint64_t i = 0; i < reals; i++)
            reinterpret_cast<REAL *>(field[s].getF())[i] =
                seed == 0 ? 0 : fixture_uniform(seed, (Layout::nodeNumber() * ls + s) * reals + i);
    return field;
}

struct Problem {
    std::string name;
    int ls;
    double mass;
    double m5 = test_m5;
    std::string more_xml = {};

    // What a multi-shift solver must be told again.
    std::string coefficients() const
    {
        const bool mobius = name.find("NEF") != std::string::npos;
        return tag("OverMass", m5) + tag("Mass", mass) +
               (mobius ? tag("b5", 16.0 / 11) + tag("c5", 0.5) : "");
    }

    Handle<WilsonTypeFermAct5D<LatticeFermion, Links, Links>> action() const
    {
        const std::string boundary = tag("FermBC", "SIMPLE_FERMBC") + tag("boundary", "1 -1 1 -1");
        std::istringstream text(tag("FermionAction", tag("FermAct", name) + coefficients() +
                                                         tag("N5", ls) + more_xml +
                                                         tag("FermionBC", boundary)));
        XMLReader xml(text);
        return TheWilsonTypeFermAct5DFactory::Instance().createObject(name, xml, "/FermionAction");
    }
};

inline double norm(const Fermion5 &field, const Subset &subset)
{
    return std::sqrt(toDouble(norm2(field, subset)));
}

// |b - (op + shift) x| / |b|
inline double residual(const Operator &op, const Fermion5 &x, const Fermion5 &b, double shift = 0)
{
    Fermion5 image = make_field(op->size());
    (*op)(image, x, PLUS);
    for (int s = 0; s < op->size(); s++)
        image[s][op->subset()] += Real(shift) * x[s] - b[s];
    return norm(image, op->subset()) / norm(b, op->subset());
}

#endif
