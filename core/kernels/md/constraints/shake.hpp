#pragma once

// SHAKE (Ryckaert, Ciccotti and Berendsen, J. Comput. Phys. 23, 327 (1977)) for small clusters, in
// the matrix form of Kräutler, van Gunsteren and Hünenberger (J. Comput. Chem. 22, 501 (2001)).

#include "roil/device/loops/linear_system.hpp"
#include "roil/md/constraints/constraint_shape.hpp"

namespace roil::md {

/// Solves |r_k + move_k|^2 = length_k^2 for all constraints k at once, by Newton's method.
template <class Shape>
ROIL_INLINE void shake(const double* squared_lengths, const Vec3d* r, const double* inverse_mass,
                       Vec3d* move) {
  constexpr int constraint_count = Shape::constraint_count, max_iterations = 25;
  for (int iteration = 0; iteration < max_iterations; ++iteration) {
    LinearSystem<constraint_count> jacobian;
    double lambda[constraint_count];
    bool converged = true;
    ROIL_UNROLL
    for (int k = 0; k < constraint_count; ++k) {
      const Vec3d bond = constraint_vector<Shape>(k, r) + constraint_vector<Shape>(k, move);
      lambda[k] = (norm_squared(bond) - squared_lengths[k]) / 2;
      // Convergence is quadratic, so the correction below leaves a relative error near 1e-12.
      converged &= std::abs(lambda[k]) < 1e-6 * squared_lengths[k];
      ROIL_UNROLL
      for (int l = 0; l < constraint_count; ++l) {
        jacobian.matrix[k][l] =
            mass_coupling<Shape>(k, l, inverse_mass) * dot(bond, constraint_vector<Shape>(l, r));
      }
    }
    jacobian.factor();
    jacobian.solve(lambda);
    apply_multipliers<Shape>(lambda, r, inverse_mass, move);
    if (converged) return;
  }
  move[0].x = NAN;
}

/// The shape of a central atom with `Size` - 1 hydrogens constrained to it. A size of 1 is a free
/// atom.
template <int Size>
struct ShakeCluster {
  static constexpr int size = Size, constraint_count = Size - 1;
  ROIL_HD static constexpr int from(int /*bond*/) { return 0; }
  ROIL_HD static constexpr int to(int bond) { return bond + 1; }

  ROIL_INLINE static void constrain([[maybe_unused]] const ConstraintGeometry& geometry,
                                    [[maybe_unused]] const Vec3d* r,
                                    [[maybe_unused]] const double* inverse_mass,
                                    [[maybe_unused]] Vec3d* move) {
    if constexpr (constraint_count > 0) shake<ShakeCluster>(geometry.values, r, inverse_mass, move);
  }
};

}  // namespace roil::md
