#pragma once

// An estimate of a Runge-Kutta step's error, from what its last stage has at hand.
//
// The stages also make up an embedded scheme of second order. For a mode of amplitude A, which its
// right-hand side turns or damps by x in a step:
//
//                                              RK4        Heun's RK3
//   change, beyond that from diffusion         A x        A x
//   difference from the embedded scheme        A x³/12    A x³/6
//   error                                      A x⁵/120   A x⁴/24
//
// The ratio of the first two gives x, and with that the error.

#include <algorithm>
#include <cmath>
#include <limits>

#include "roil/device/portable.hpp"

namespace roil::spectral {

/// Sums of squares over the modes of the velocity, or of one scalar.
struct StepError {
  /// The sums for the result, the right-hand side before projection, the difference from the
  /// embedded scheme, and the error.
  double result, rhs, difference, error;

  /// A relative difference below this is rounding.
  template <class Real>
  static constexpr double rounding = 4 * std::numeric_limits<Real>::epsilon();

  /// Adds one mode. The last four arguments are squared magnitudes.
  template <class Real>
  ROIL_INLINE void add(int stages, double weight, double mode_result, double mode_rhs,
                       double mode_change, double mode_difference) {
    result += weight * mode_result;
    rhs += weight * mode_rhs;
    if (mode_difference <= rounding<Real> * rounding<Real> * mode_result) return;
    const double ratio = stages == 4 ? 1.44 * mode_difference / mode_change
                                     : 0.375 * std::sqrt(mode_difference / mode_change);
    difference += weight * mode_difference;
    error += weight * mode_difference * (ratio < 1 ? ratio : 1);
  }

  /// The error over the field's size, less the noise from the transforms' rounding.
  template <class Real>
  double relative(double step) const {
    if (difference == 0) return 0;
    // A field that is about to underflow has no digits to keep.
    const double size = std::max(std::sqrt(result), 1e-24);
    const double noise = rounding<Real> * 2 * step * std::sqrt(rhs);
    return std::max(std::sqrt(difference) - noise, 0.0) * std::sqrt(error / difference) / size;
  }
};

}  // namespace roil::spectral
