#pragma once

#include <vector>

#include "roil/md/state/math.hpp"

namespace roil::md {

template <class Real>
struct ValueAndSlope {
  Real value, slope;
};

/// A polynomial on [0, 1].
template <class Real>
struct alignas(4 * sizeof(Real)) Cubic {
  Real c[4];

  /// Hermite's, with the given values and slopes at both ends.
  static Cubic through(ValueAndSlope<double> from, ValueAndSlope<double> to) {
    const double rise = to.value - from.value;
    return {{Real(from.value), Real(from.slope), Real(3 * rise - 2 * from.slope - to.slope),
             Real(from.slope + to.slope - 2 * rise)}};
  }

  ROIL_INLINE ValueAndSlope<Real> operator()(Real t) const {
    return {((c[3] * t + c[2]) * t + c[1]) * t + c[0], (3 * c[3] * t + 2 * c[2]) * t + c[1]};
  }
};

/// A place among evenly spaced intervals from zero on. Past their end, it is the end.
template <class Real>
struct Knot {
  int interval;
  Real fraction, per_length;

  ROIL_INLINE Knot(Real x, Real per_length, int intervals) : per_length(per_length) {
    const Real scaled = x * per_length;
    interval = static_cast<int>(lesser<Real>(greater<Real>(0, scaled), intervals - 1));
    fraction = lesser<Real>(scaled - interval, 1);
  }

  ROIL_INLINE ValueAndSlope<Real> in(const Cubic<Real>* table) const {
    const ValueAndSlope<Real> found = Cubic<Real>(table[interval])(fraction);
    return {found.value, found.slope * per_length};
  }
};

/// Appends the cubics between nodes whose slopes are per interval.
template <class Real>
void append_cubics(const std::vector<ValueAndSlope<double>>& nodes,
                   std::vector<Cubic<Real>>& table) {
  for (std::size_t k = 1; k < nodes.size(); ++k) {
    table.push_back(Cubic<Real>::through(nodes[k - 1], nodes[k]));
  }
}

}  // namespace roil::md
