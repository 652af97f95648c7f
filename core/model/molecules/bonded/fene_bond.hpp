#pragma once

#include <array>
#include <cmath>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// The finitely extensible bond of Kremer and Grest, J. Chem. Phys. 92, 5057 (1990):
/// E = -k/2 max_length^2 log(1 - (r / max_length)^2), plus a WCA repulsion of `epsilon` and
/// `sigma`.
struct FeneBond {
  static constexpr std::string_view energy_term = "bond";
  static constexpr auto coordinate = InternalCoordinate::squared_distance;
  static constexpr std::string_view name = "FENE bond";
  static constexpr std::string_view advice = "Remove overlaps first, or take a shorter time step";
  static constexpr bool has_soft_limit = true;

  std::array<int, 2> atoms;
  double k, max_length, epsilon, sigma;

  template <class Real>
  struct Potential {
    Real k, max_squared, epsilon, sigma_squared;

    /// Once the argument of the logarithm falls below `min_slack`, the logarithm continues along
    /// its tangent, so the bond stiffens no further. Inlining lets the compiler drop the logarithm
    /// on steps that need no energy.
    template <class Context>
    [[gnu::always_inline]] constexpr EnergyAndSlope<Real> operator()(Real r_squared,
                                                                     const Context& context) const {
      const Real slack = 1 - r_squared / max_squared;
      const Real clamped = context.min_slack > slack ? context.min_slack : slack;
      const auto core = context.wca(r_squared, epsilon, sigma_squared);
      const Real force_over_r = core.force_over_r - k * context.reciprocal(clamped);
      return {core.energy - k / 2 * max_squared * (std::log(clamped) + (slack - clamped) / clamped),
              -force_over_r};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k), Real(max_length * max_length), Real(epsilon), Real(sigma * sigma)};
  }
};

}  // namespace roil
