#pragma once

// Velocity constraints: the second half of RATTLE (Andersen, J. Comput. Phys. 52, 24 (1983)).

#include "roil/device/loops/linear_system.hpp"
#include "roil/md/constraints/constraint_shape.hpp"

namespace roil::md {

/// Removes from velocities, or accelerations, the components that would change a constrained
/// length.
template <class Shape>
ROIL_INLINE void project_velocities([[maybe_unused]] const Vec3d* r,
                                    [[maybe_unused]] const double* inverse_mass,
                                    [[maybe_unused]] Vec3d* values) {
  if constexpr (Shape::constraint_count > 0) {
    LinearSystem<Shape::constraint_count> system;
    double lambda[Shape::constraint_count];
    ROIL_UNROLL
    for (int k = 0; k < Shape::constraint_count; ++k) {
      const Vec3d bond = constraint_vector<Shape>(k, r);
      lambda[k] = dot(bond, constraint_vector<Shape>(k, values));
      ROIL_UNROLL
      for (int l = 0; l < Shape::constraint_count; ++l) {
        system.matrix[k][l] =
            mass_coupling<Shape>(k, l, inverse_mass) * dot(bond, constraint_vector<Shape>(l, r));
      }
    }
    system.factor();
    system.solve(lambda);
    apply_multipliers<Shape>(lambda, r, inverse_mass, values);
  }
}

}  // namespace roil::md
