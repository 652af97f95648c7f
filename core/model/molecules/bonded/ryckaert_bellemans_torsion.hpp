#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// E = the sum over n of coefficients[n] cos^n(phi - pi). Ryckaert and Bellemans, Chem. Phys. Lett.
/// 30, 123 (1975).
struct RyckaertBellemansTorsion {
  static constexpr std::string_view energy_term = "rb_torsion";
  static constexpr auto coordinate = InternalCoordinate::dihedral;

  std::array<int, 4> atoms;
  std::array<double, 6> coefficients;

  template <class Real>
  struct Potential {
    Real coefficients[6];

    /// Horner's rule for the polynomial and its derivative, in x = -cos(phi).
    template <class Context>
    constexpr EnergyAndSlope<Real> operator()(Real phi, const Context& context) const {
      const auto angle = context.sine_and_cosine(phi);
      Real value = 0, derivative = 0;
      for (int n = 5; n >= 0; --n) {
        derivative = value - derivative * angle.cosine;
        value = coefficients[n] - value * angle.cosine;
      }
      return {value, derivative * angle.sine};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    Potential<Real> result{};
    for (int n = 0; n < 6; ++n) result.coefficients[n] = Real(coefficients[n]);
    return result;
  }
};

}  // namespace roil
