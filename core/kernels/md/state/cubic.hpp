#pragma once

// Tabulated functions, as piecewise cubic polynomials on evenly spaced intervals.

#include <vector>

#include "roil/md/state/math.hpp"

namespace roil::md {

template <class Real>
struct ValueAndSlope {
  Real value, slope;
};

/// c[0] + c[1] t + c[2] t^2 + c[3] t^3, for t in [0, 1].
template <class Real>
struct alignas(4 * sizeof(Real)) Cubic {
  Real c[4];

  /// The cubic Hermite interpolant of the values and slopes at both ends.
  static Cubic through(ValueAndSlope<double> from, ValueAndSlope<double> to) {
    const double rise = to.value - from.value;
    return {{Real(from.value), Real(from.slope), Real(3 * rise - 2 * from.slope - to.slope),
             Real(from.slope + to.slope - 2 * rise)}};
  }

  ROIL_INLINE ValueAndSlope<Real> operator()(Real t) const {
    return {((c[3] * t + c[2]) * t + c[1]) * t + c[0], (3 * c[3] * t + 2 * c[2]) * t + c[1]};
  }
};

/// Locates `x` in a table that starts at zero and has `per_length` intervals in a unit of x. An `x`
/// outside the table is clamped to it. One lookup serves all tables on the same grid.
template <class Real>
struct Knot {
  int interval;
  Real fraction, per_length;

  ROIL_INLINE Knot(Real x, Real per_length, int intervals) : per_length(per_length) {
    const Real scaled = x * per_length;
    interval = static_cast<int>(lesser<Real>(greater<Real>(0, scaled), intervals - 1));
    fraction = lesser<Real>(scaled - interval, 1);
  }

  /// The tabulated function and its derivative by x.
  ROIL_INLINE ValueAndSlope<Real> in(const Cubic<Real>* table) const {
    const ValueAndSlope<Real> found = Cubic<Real>(table[interval])(fraction);
    return {found.value, found.slope * per_length};
  }
};

/// Appends the cubic between each two consecutive nodes. Their slopes are changes per interval.
template <class Real>
void append_cubics(const std::vector<ValueAndSlope<double>>& nodes,
                   std::vector<Cubic<Real>>& table) {
  for (std::size_t k = 1; k < nodes.size(); ++k) {
    table.push_back(Cubic<Real>::through(nodes[k - 1], nodes[k]));
  }
}

}  // namespace roil::md
