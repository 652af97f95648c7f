#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// E = k (1 + cos(periodicity phi - phase)), for a proper or an improper dihedral. A Fourier series
/// is a run of these on the same atoms.
struct PeriodicTorsion {
  static constexpr std::string_view energy_term = "periodic_torsion";
  static constexpr auto coordinate = InternalCoordinate::dihedral;

  std::array<int, 4> atoms;
  double k, periodicity, phase;

  template <class Real>
  struct Potential {
    Real k, periodicity, phase;

    template <class Context>
    constexpr EnergyAndSlope<Real> operator()(Real phi, const Context& context) const {
      const auto argument = context.sine_and_cosine(periodicity * phi - phase);
      return {k * (1 + argument.cosine), -(k * periodicity * argument.sine)};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(periodicity), Real(phase)};
  }
};

}  // namespace roil
