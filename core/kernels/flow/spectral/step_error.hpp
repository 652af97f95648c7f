#pragma once

// The error of a Runge-Kutta step, from what its last stage has at hand.
//
// The stages also make up a scheme of second order. For a mode of amplitude a whose gain turns or
// decays by x in a step, the result has moved by a x from where diffusion alone would leave it, and
// is a x^3 / 12 from that scheme's under RK4, or a x^3 / 6 under Heun's RK3. The ratio gives x, and
// so the error of the result itself: a x^5 / 120, or a x^4 / 24.

#include <algorithm>
#include <cmath>
#include <limits>

#include "roil/device/portable.hpp"

namespace roil::spectral {

/// Sums of squares over the modes of the velocity, or of one scalar.
struct StepError {
  /// Of the result, of the gain before the pressure takes its share, of the gap to the result of
  /// second order, and of the error.
  double result, gain, gap, error;

  /// Below this share of a value, a difference is rounding.
  template <class Real>
  static constexpr double rounding = 4 * std::numeric_limits<Real>::epsilon();

  /// The arguments are one mode's squares.
  template <class Real>
  ROIL_INLINE void add(int stages, double weight, double own_result, double own_gain, double moved,
                       double own_gap) {
    result += weight * own_result;
    gain += weight * own_gain;
    if (own_gap <= rounding<Real> * rounding<Real> * own_result) return;
    const double share = stages == 4 ? 1.44 * own_gap / moved : 0.375 * std::sqrt(own_gap / moved);
    gap += weight * own_gap;
    error += weight * own_gap * (share < 1 ? share : 1);
  }

  /// Over the size of the field, and without what the transforms' rounding makes of it.
  template <class Real>
  double relative(double step) const {
    if (gap == 0) return 0;
    // A field that is about to underflow has no digits to keep.
    const double size = std::max(std::sqrt(result), 1e-24);
    const double noise = rounding<Real> * 2 * step * std::sqrt(gain);
    return std::max(std::sqrt(gap) - noise, 0.0) * std::sqrt(error / gap) / size;
  }
};

}  // namespace roil::spectral
