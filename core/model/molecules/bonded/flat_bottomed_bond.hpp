#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// GROMACS's restraint on a distance. It is zero from `low` to `high`, and harmonic on both sides.
/// Beyond `linear_from` its force stays the same.
struct FlatBottomedBond {
  static constexpr std::string_view energy_term = "restraint";
  static constexpr auto coordinate = InternalCoordinate::distance;

  std::array<int, 2> atoms;
  double k, low, high, linear_from;

  template <class Real>
  struct Potential {
    Real k, low, high, linear_from;

    constexpr EnergyAndSlope<Real> operator()(Real r) const {
      const Real capped = r < linear_from ? r : linear_from;
      const Real stretch = r < low ? r - low : r > high ? capped - high : 0;
      return {k * stretch * (stretch / 2 + (r - capped)), k * stretch};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(low), Real(high), Real(linear_from)};
  }
};

}  // namespace roil
