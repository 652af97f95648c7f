#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/harmonic_bond.hpp"

namespace roil {

/// CHARMM's spring between the two ends of an angle: E = k/2 (r - length)^2. It is no chemical
/// bond, so no choice of constraints takes a length from it.
struct UreyBradley {
  static constexpr std::string_view energy_term = "urey_bradley";
  static constexpr auto coordinate = InternalCoordinate::distance;

  std::array<int, 2> atoms;
  double k, length;

  template <class Real>
  HarmonicBond::Potential<Real> potential() const {
    return {Real(k), Real(length)};
  }
};

}  // namespace roil
