#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// E = k/2 (r - length)^2.
struct HarmonicBond {
  static constexpr std::string_view energy_term = "bond";
  static constexpr auto coordinate = InternalCoordinate::distance;

  std::array<int, 2> atoms;
  double k, length;
  /// If true, r is measured between the positions as they are and not between their nearest
  /// periodic images, so it may exceed half the box. OpenMM's non-periodic bonds are like this.
  bool is_direct = false;

  template <class Real>
  struct Potential {
    Real k, length;

    constexpr EnergyAndSlope<Real> operator()(Real r) const {
      const Real stretch = r - length;
      return {k / 2 * stretch * stretch, k * stretch};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(length)};
  }
  HarmonicBond harmonic() const { return *this; }
};

}  // namespace roil
