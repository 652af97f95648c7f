#pragma once

// What the constraint solvers share. A shape is a type that describes one kind of update group:
//
// - `size` atoms with `constraint_count` constraints, of which k joins `from(k)` and `to(k)`;
// - `constrain(geometry, r, inverse_mass, move)`, which takes the positions `r` relative to the
//   first atom, and corrects the displacements `move` so that all lengths hold at r + move. The
//   corrections lie along the constraints at `r`. If none exists, the result is NaN.

#include "roil/md/state/math.hpp"

namespace roil::md {

/// The parameters of a shape, which groups of the same geometry share.
struct alignas(16) ConstraintGeometry {
  /// SHAKE's squared lengths, or the values of SettleWater::Parameter.
  double values[4];
  /// The weights a and b of a water's in-plane virtual site, as in VirtualSite.
  double site[2];
};

/// Element (k, l) of B M^-1 B^T, where B is the incidence matrix of constraints and atoms: how much
/// an impulse along constraint `l` changes the vector of constraint `k`.
template <class Shape>
ROIL_INLINE double mass_coupling(int k, int l, const double* inverse_mass) {
  const int a = Shape::from(k), b = Shape::to(k), c = Shape::from(l), d = Shape::to(l);
  const double through_a = a == c ? inverse_mass[a] : a == d ? -inverse_mass[a] : 0;
  const double through_b = b == d ? inverse_mass[b] : b == c ? -inverse_mass[b] : 0;
  return a != c && a != d ? through_b : b != c && b != d ? through_a : through_a + through_b;
}

/// The difference of `values` between the two atoms of constraint `k`.
template <class Shape>
ROIL_INLINE Vec3d constraint_vector(int k, const Vec3d* values) {
  return values[Shape::to(k)] - values[Shape::from(k)];
}

/// Applies to both atoms of each constraint an equal and opposite impulse, the Lagrange multiplier
/// `lambda` times the constraint's vector in `r`. A positive one pulls them together.
template <class Shape>
ROIL_INLINE void apply_multipliers(const double* lambda, const Vec3d* r, const double* inverse_mass,
                                   Vec3d* values) {
  ROIL_UNROLL
  for (int k = 0; k < Shape::constraint_count; ++k) {
    const Vec3d impulse = constraint_vector<Shape>(k, r) * lambda[k];
    values[Shape::from(k)] += impulse * inverse_mass[Shape::from(k)];
    values[Shape::to(k)] -= impulse * inverse_mass[Shape::to(k)];
  }
}

}  // namespace roil::md
