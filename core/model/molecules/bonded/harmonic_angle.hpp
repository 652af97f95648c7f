#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// E = k/2 (theta - angle)^2.
struct HarmonicAngle {
  static constexpr std::string_view energy_term = "angle";
  static constexpr auto coordinate = InternalCoordinate::angle;

  std::array<int, 3> atoms;
  double k, angle;

  template <class Real>
  struct Potential {
    Real k, angle;

    constexpr EnergyAndSlope<Real> operator()(Real theta) const {
      const Real bend = theta - angle;
      return {k / 2 * bend * bend, k * bend};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(angle)};
  }
  HarmonicAngle harmonic() const { return *this; }
};

}  // namespace roil
