#pragma once

// The energies and virials that an evaluation of the forces adds up.

#include "roil/device/loops/atomics.hpp"
#include "roil/device/loops/parallel_sum.hpp"
#include "roil/md/state/terms.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

/// A symmetric 3 by 3 tensor.
template <class T>
struct Symmetric {
  T xx, yy, zz, xy, xz, yz;

  /// Adds the upper triangle of the outer product of `a` and `b`. A single product need not be
  /// symmetric, as long as the whole sum is.
  template <class U>
  ROIL_INLINE void add_outer(Vec3<U> a, Vec3<U> b) {
    *this += Symmetric<U>{a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y, a.x * b.z, a.y * b.z};
  }

  ROIL_INLINE void add_diagonal(T value) { *this += Symmetric{value, value, value, 0, 0, 0}; }
  ROIL_INLINE Vec3<T> diagonal() const { return {xx, yy, zz}; }
  ROIL_INLINE Vec3<T> off_diagonal() const { return {xy, xz, yz}; }
  ROIL_INLINE T trace() const { return xx + yy + zz; }
  ROIL_INLINE Vec3<T> times(Vec3<T> v) const {
    return {xx * v.x + xy * v.y + xz * v.z, xy * v.x + yy * v.y + yz * v.z,
            xz * v.x + yz * v.y + zz * v.z};
  }
  ROIL_INLINE Symmetric operator*(T s) const {
    return {xx * s, yy * s, zz * s, xy * s, xz * s, yz * s};
  }

  template <class U>
  ROIL_INLINE void operator+=(const Symmetric<U>& b) {
    xx += b.xx, yy += b.yy, zz += b.zz, xy += b.xy, xz += b.xz, yz += b.yz;
  }
};

/// What an evaluation adds up besides the forces. Most steps need nothing, a barostat needs the
/// virial, and the log needs the energies too.
enum class Tally { nothing, virial, everything };

/// The energy and virial of one atom, or of one energy term. The virial is the sum of the outer
/// products of r and f, so that it gives a pressure when divided by the volume.
struct EnergyAndVirial {
  double energy;
  Symmetric<double> virial;

  /// Adds `weight` times `more`, atomically.
  ROIL_INLINE void add(EnergyAndVirial more, double weight) {
    using Parts = Components<EnergyAndVirial>;
    for (int k = 0; k < Parts::count; ++k) {
      atomic_add(Parts::of(*this) + k, weight * Parts::of(more)[k]);
    }
  }
};

/// The built-in energy terms, and the virial of all of them.
struct PotentialSums {
  double energy[term::count];
  Symmetric<double> virial;
  /// The potentials' part of d/dt sum_i r_i E_i, where E_i is an atom's energy. It is zero unless
  /// the task has `velocities`.
  Vec3d energy_current;
};

/// Forces run on streams side by side, and each stream has PotentialSums of its own. Only
/// Lennard-Jones PME uses the last.
enum Branch { main_branch, pair_branch, listed_branch, dispersion_branch, branch_count };

}  // namespace roil::md
