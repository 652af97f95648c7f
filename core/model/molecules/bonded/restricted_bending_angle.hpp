#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "roil/model/molecules/bonded/harmonic_angle.hpp"
#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// E = k/2 (cos theta - cos angle)^2 / sin^2 theta. It diverges at 180 degrees, and so keeps the
/// torsions of a coarse-grained chain defined. Bulacu et al., J. Chem. Theory Comput. 9, 3282
/// (2013).
struct RestrictedBendingAngle {
  static constexpr std::string_view energy_term = "angle";
  static constexpr auto coordinate = InternalCoordinate::cosine;

  std::array<int, 3> atoms;
  double k, angle;

  template <class Real>
  struct Potential {
    Real k, rest_cosine;

    constexpr EnergyAndSlope<Real> operator()(AngleCosine<Real> theta) const {
      const Real cosine = theta.cosine(), inverse_sine_squared = 1 / theta.sine_squared();
      const Real bend = cosine - rest_cosine, ratio = bend * inverse_sine_squared;
      return {k / 2 * bend * ratio, k * ratio * (1 + cosine * ratio)};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(std::cos(angle))};
  }
  HarmonicAngle harmonic() const { return {atoms, k, angle}; }
};

}  // namespace roil
