#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/harmonic_bond.hpp"
#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// The bond of class II force fields such as COMPASS: E = k2 d^2 + k3 d^3 + k4 d^4, with
/// d = r - length. Sun, J. Phys. Chem. B 102, 7338 (1998).
struct QuarticBond {
  static constexpr std::string_view energy_term = "bond";
  static constexpr auto coordinate = InternalCoordinate::distance;

  std::array<int, 2> atoms;
  double length, k2, k3, k4;

  template <class Real>
  struct Potential {
    Real length, k2, k3, k4;

    constexpr EnergyAndSlope<Real> operator()(Real r) const {
      const Real d = r - length;
      return {(k2 + (k3 + k4 * d) * d) * d * d, (2 * k2 + (3 * k3 + 4 * k4 * d) * d) * d};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(length), Real(k2), Real(k3), Real(k4)};
  }
  HarmonicBond harmonic() const { return {atoms, 2 * k2, length}; }
};

}  // namespace roil
