#pragma once

#include <array>
#include <string_view>

#include "roil/model/molecules/bonded/term.hpp"

namespace roil {

/// The bending energy of bead-spring chains: E = k (1 + cos theta), which is zero when straight.
struct CosineAngle {
  static constexpr std::string_view energy_term = "angle";
  static constexpr auto coordinate = InternalCoordinate::cosine;

  std::array<int, 3> atoms;
  double k;

  template <class Real>
  struct Potential {
    Real k;

    constexpr EnergyAndSlope<Real> operator()(AngleCosine<Real> theta) const {
      return {k + k * theta.inverse_lengths * theta.dot, k};
    }
  };

  template <class Real>
  Potential<Real> potential() const {
    return {Real(k)};
  }
};

}  // namespace roil
