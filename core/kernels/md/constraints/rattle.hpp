#pragma once

// Velocity constraints: the second half of RATTLE (Andersen, J. Comput. Phys. 52, 24 (1983)).

#include "roil/device/loops/linear_system.hpp"
#include "roil/md/constraints/constraint_shape.hpp"

namespace roil::md {

/// Removes from velocities, or accelerations, the components that would change a constrained
/// length. The matrix is factored once, and serves any number of calls.
template <class Shape>
class VelocityProjection {
 public:
  ROIL_INLINE VelocityProjection(const Vec3d* r, const double* inverse_mass)
      : r_(r), inverse_mass_(inverse_mass) {
    if constexpr (Shape::constraint_count > 0) {
      ROIL_UNROLL
      for (int k = 0; k < Shape::constraint_count; ++k) {
        ROIL_UNROLL
        for (int l = 0; l < Shape::constraint_count; ++l) {
          system_.matrix[k][l] =
              mass_coupling<Shape>(k, l, inverse_mass) *
              dot(constraint_vector<Shape>(k, r), constraint_vector<Shape>(l, r));
        }
      }
      system_.factor();
    }
  }

  ROIL_INLINE void operator()([[maybe_unused]] Vec3d* values) const {
    if constexpr (Shape::constraint_count > 0) {
      double lambda[Shape::constraint_count];
      ROIL_UNROLL
      for (int k = 0; k < Shape::constraint_count; ++k) {
        lambda[k] = dot(constraint_vector<Shape>(k, r_), constraint_vector<Shape>(k, values));
      }
      system_.solve(lambda);
      apply_multipliers<Shape>(lambda, r_, inverse_mass_, values);
    }
  }

 private:
  const Vec3d* r_;
  const double* inverse_mass_;
  LinearSystem<(Shape::constraint_count > 0 ? Shape::constraint_count : 1)> system_{};
};

}  // namespace roil::md
