#pragma once

// Coordination numbers: sums of a switching function over pairs of atoms.

#include "roil/md/forces/variables/geometry.hpp"
#include "roil/md/state/tally.hpp"

namespace roil::md {

/// 1 / (1 + (r / radius)^exponent), shifted and stretched so that it is zero at the cutoff.
struct RationalSwitch {
  double inverse_radius_squared, cutoff_squared, shift, stretch;
  /// Half of the exponent.
  int half_exponent;

  static RationalSwitch of(const Variable& variable) {
    const double shift = 1 / (1 + std::pow(variable.cutoff / variable.radius, variable.exponent));
    return {1 / square(variable.radius), square(variable.cutoff), shift, 1 / (1 - shift),
            variable.exponent / 2};
  }

  /// For a pair inside the cutoff. `slope` gets the derivative divided by r.
  template <class Real>
  ROIL_INLINE Real operator()(Real r_squared, Real& slope) const {
    const Real x = r_squared * Real(inverse_radius_squared);
    Real power = 1;
    for (int k = 1; k < half_exponent; ++k) power *= x;
    const Real value = 1 / (1 + power * x);
    slope = Real(-2 * half_exponent * inverse_radius_squared * stretch) * power * value * value;
    return (value - Real(shift)) * Real(stretch);
  }
};

struct CoordinationVariable {
  RationalSwitch switching;
  /// The index of its value.
  int node;
  IndexRange batches;
};

/// An atom with some of its partners. Each pair is in two batches, once for each of its atoms, so
/// that no two threads add to one sum.
struct PairBatch {
  int variable, atom;
  IndexRange partners;
};

/// A batch's half of its pairs' count and virial, and the whole gradient on its atom.
struct PairBatchSums {
  double count;
  Vec3d gradient;
  Symmetric<double> virial;
};

}  // namespace roil::md
