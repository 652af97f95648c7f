#pragma once

// The space of the variables that a bias acts on, and what a bias keeps of its history.

#include "roil/md/state/math.hpp"
#include "roil/model/molecules/bias/biasing.hpp"
#include "roil/model/molecules/bonded/term.hpp"

namespace roil::md {

/// A point has a component for each variable, and zeros for the rest.
struct BiasSpace {
  static_assert(max_bias_variables == 3);

  int dimensions;
  /// One for each periodic variable, and zero for the others.
  Vec3d is_periodic;

  ROIL_INLINE Vec3d difference(Vec3d to, Vec3d from) const {
    Vec3d d = to - from;
    ROIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (is_periodic[k] != 0) d[k] = angle_difference(to[k], from[k]);
    }
    return d;
  }
};

/// A function's value and gradient.
struct ValueAndGradient {
  double value;
  Vec3d gradient;

  ROIL_INLINE ValueAndGradient operator+(const ValueAndGradient& other) const {
    return {value + other.value, gradient + other.gradient};
  }
};

/// One step of the trajectory, as a bias sees it.
struct BiasVisit {
  Vec3d point;
  double energy;
  bool is_excluded;
};

/// A checkpoint keeps this as an array of doubles, so the counts are doubles too.
struct BiasHistory {
  double steps;
  /// The kernels or hills that there are.
  double kernels;
  /// The reversible work c(t) of the bias so far.
  double offset;
  /// The samples that are kept for reweighting, and the steps between them.
  double samples, sample_interval;

  // For OPES alone.

  /// The number of kernels added, and the sums of their weights and of the squares of those. All
  /// three start with a fictitious one.
  double count, weights, squared_weights;
  /// The sum over all kernels' centres of the sum of all kernels.
  double overlap;
  /// The variables' moving mean, the sum of squared deviations from it, and the first widths.
  Vec3d mean, deviations, first_sigma;

  ROIL_INLINE double effective_samples() const {
    return square(1 + weights) / (1 + squared_weights);
  }
};

}  // namespace roil::md
