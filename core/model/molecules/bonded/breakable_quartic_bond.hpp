#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// LAMMPS's `bond_style quartic`, a bead-spring bond that ends smoothly at `max_length`:
/// E = k d^2 (d - b1) (d - b2) + u0, with d = r - max_length, plus a WCA repulsion. LAMMPS removes
/// a bond that passes its limit. Roil's topology is fixed, so the run stops there.
struct BreakableQuarticBond {
  static constexpr std::string_view energy_term = "bond";
  static constexpr auto coordinate = InternalCoordinate::squared_distance;
  static constexpr std::string_view name = "quartic bond";
  static constexpr std::string_view advice = "LAMMPS would break this bond, which Roil can't do";
  static constexpr bool has_soft_limit = false;

  std::array<int, 2> atoms;
  double k, b1, b2, max_length, u0, epsilon, sigma;

  template <class Real>
  struct Potential {
    Real k, b1, b2, max_length, max_squared, u0, epsilon, sigma_squared;

    template <class Context>
    constexpr EnergyAndSlope<Real> operator()(Real r_squared, const Context& context) const {
      const Real r = std::sqrt(r_squared), d = r - max_length, product = (d - b1) * (d - b2);
      const Real derivative = k * d * (2 * product + d * (2 * d - b1 - b2));
      const auto core = context.wca(r_squared, epsilon, sigma_squared);
      return {k * d * d * product + u0 + core.energy, derivative / r - core.force_over_r};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k),
            Real(b1),
            Real(b2),
            Real(max_length),
            Real(max_length * max_length),
            Real(u0),
            Real(epsilon),
            Real(sigma * sigma)};
  }
};

}  // namespace roil
