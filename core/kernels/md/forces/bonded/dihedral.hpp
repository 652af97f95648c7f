#pragma once

// The dihedral angle of four points and its gradient, for torsions and for restraints.

#include <cmath>

#include "roil/md/state/math.hpp"
#include "roil/model/molecules/bonded/term.hpp"

namespace roil::md {

/// The angle is zero for cis. The gradient is that of Blondel and Karplus, J. Comput. Chem. 17,
/// 1132 (1996), which stays finite where the four points lie in a plane.
template <class Real>
class Dihedral {
 public:
  ROIL_INLINE explicit Dihedral(const Vec3<Real>* r)
      : first_(r[1] - r[0]),
        axis_(r[2] - r[1]),
        last_(r[3] - r[2]),
        m_(cross(first_, axis_)),
        n_(cross(axis_, last_)),
        length_(norm(axis_)) {}

  ROIL_INLINE Real angle() const { return std::atan2(length_ * dot(first_, n_), dot(m_, n_)); }

  /// Adds the forces of `torque` = -dE/dphi to the four elements of `f`.
  ROIL_INLINE void add_forces(Real torque, Vec3<Real>* f) const {
    if (norm_squared(m_) == 0 || norm_squared(n_) == 0) return;
    const Vec3<Real> on_first = m_ * (-torque * length_ * reciprocal(norm_squared(m_)));
    const Vec3<Real> on_last = n_ * (torque * length_ * reciprocal(norm_squared(n_)));
    const Vec3<Real> lever =
        (on_last * dot(last_, axis_) - on_first * dot(first_, axis_)) * reciprocal(square(length_));
    f[0] += on_first;
    f[1] += lever - on_first;
    f[2] -= lever + on_last;
    f[3] += on_last;
  }

 private:
  Vec3<Real> first_, axis_, last_;  ///< The three bonds.
  Vec3<Real> m_, n_;                ///< The normals of the two planes.
  Real length_;                     ///< The length of the axis.
};

}  // namespace roil::md
