#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// E = k/2 (phi - angle)^2, with the difference taken the short way round.
struct HarmonicImproper {
  static constexpr std::string_view energy_term = "harmonic_improper";
  static constexpr auto coordinate = InternalCoordinate::dihedral;

  std::array<int, 4> atoms;
  double k, angle;
  /// If true, |phi| takes the place of phi as in LAMMPS, so mirror images have the same energy.
  bool is_unsigned = false;

  template <class Real>
  struct Potential {
    Real k, angle;
    bool is_unsigned;

    constexpr EnergyAndSlope<Real> operator()(Real phi) const {
      const Real twist = is_unsigned ? std::abs(phi) - angle : angle_difference(phi, angle);
      return {k / 2 * twist * twist, is_unsigned && phi < 0 ? -k * twist : k * twist};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(angle), is_unsigned};
  }
};

}  // namespace roil
