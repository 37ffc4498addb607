// Finds m5, mass, b and c, which Chroma's operators keep private, by applying the operator.
#ifndef DWF_CHROMA_MEASURE_H
#define DWF_CHROMA_MEASURE_H

#include <cmath>
#include <limits>

#include <chromabase.h>

#include <actions/ferm/linop/eoprec_dwflike_linop_base_array_w.h>
#include <actions/ferm/linop/lwldslash_w.h>
#include <actions/ferm/linop/unprec_dwflike_linop_base_array_w.h>

#include "dwf/dwf.h"

namespace Chroma
{
namespace DwfInverterEnv
{

using Links = multi1d<LatticeColorMatrix>;
using Fermion5 = multi1d<LatticeFermion>;
using State = Handle<FermState<LatticeFermion, Links, Links>>;
using Operator = Handle<LinearOperatorArray<LatticeFermion>>;
using Preconditioned = EvenOddPrecDWLikeLinOpBaseArray<LatticeFermion, Links, Links>;
using Unpreconditioned = UnprecDWLikeLinOpBaseArray<LatticeFermion, Links, Links>;

constexpr double epsilon = std::numeric_limits<REAL>::epsilon();

inline void make_zero(Fermion5 &field, int ls)
{
    field.resize(ls);
    for (int s = 0; s < ls; s++)
        field[s] = zero;
}

// The coefficient of `direction` in `field`.
inline double component(const LatticeFermion &field, const LatticeFermion &direction, int parity)
{
    return toDouble(innerProductReal(direction, field, rb[parity]) / norm2(direction, rb[parity]));
}

// What the user typed, if `value` is within rounding of a short decimal: b = 1 must be exactly 1.
inline double as_typed(double value)
{
    const double typed = std::round(value * 1e4) / 1e4;
    return std::abs(value - typed) <= 16 * epsilon * std::abs(value) ? typed : value;
}

// Reads the action from M v, where v = P+ v + P- v is a point on an odd site of slice 0:
//     A v = alpha v on slice 0,    beta P+ v on slice 1,    -mass beta P- v on slice Ls - 1
//     F v = b H v on slice 0,      c H P+ v on slice 1,     -mass c H P- v on slice Ls - 1
inline dwf_action measure_action(const Operator &op, const State &state)
{
    const int ls = op->size();
    Fermion5 v, mv;
    make_zero(v, ls);
    make_zero(mv, ls);
    Fermion point = zero;
    point.elem().elem(0).elem(0).real() = point.elem().elem(2).elem(0).real() = 1;
    multi1d<int> site(4);
    site = 0;
    site[0] = 1;
    pokeSite(v[0], point, site);
    if (const auto *blocks = dynamic_cast<const Preconditioned *>(&*op)) {
        blocks->evenOddLinOp(mv, v, PLUS);
        blocks->oddOddLinOp(mv, v, PLUS);
    } else {
        (*op)(mv, v, PLUS);
    }
    const LatticeFermion plus = chiralProjectPlus(v[0]), minus = chiralProjectMinus(v[0]);
    const QDPWilsonDslash dslash(state); // -2 H
    LatticeFermion hop_plus = zero, hop_minus = zero;
    dslash.apply(hop_plus, plus, PLUS, 0);
    dslash.apply(hop_minus, minus, PLUS, 0);

    const double alpha = component(mv[0], plus, 1), beta = component(mv[1], plus, 1);
    const double b = as_typed(-2 * component(mv[0], hop_plus + hop_minus, 0));
    const double m5 = as_typed(4 - (alpha - 1) / b), c = as_typed((beta + 1) / (4 - m5));
    if (ls == 2) // slice 1 is also the last
        mv[1] += Real(c / 2) * hop_plus;
    const double mass = std::abs(beta) > std::abs(c) ? -component(mv[ls - 1], minus, 1) / beta
                                                     : 2 * component(mv[ls - 1], hop_minus, 0) / c;
    return dwf_mobius(ls, m5, as_typed(mass), b, c);
}

} // namespace DwfInverterEnv
} // namespace Chroma

#endif
