#pragma once

// SETTLE, the analytical solution of the constraints of a rigid water (Miyamoto and Kollman, J.
// Comput. Chem. 13, 952 (1992)).

#include "roil/md/constraints/constraint_shape.hpp"

namespace roil::md {

/// The shape of the atoms O, H, H, with constraints O-H, O-H and H-H. SETTLE finds the three
/// rotations about the centre of mass that put the rigid triangle in place.
struct SettleWater {
  static constexpr int size = 3, constraint_count = 3;
  ROIL_HD static constexpr int from(int bond) { return bond / 2; }
  ROIL_HD static constexpr int to(int bond) { return bond == 0 ? 1 : 2; }

  /// Indices into ConstraintGeometry::values. With its centre of mass at the origin, the rigid
  /// triangle has O at (0, apex) and the hydrogens at (-+half_base, -base). The paper calls these
  /// lengths ra, rb and rc.
  enum Parameter { apex, base, half_base, hydrogen_mass_fraction };

  /// `oh` and `hh` are the constrained distances.
  static ConstraintGeometry geometry(double oxygen_mass, double hydrogen_mass, double oh,
                                     double hh) {
    const double mass_fraction = hydrogen_mass / (oxygen_mass + 2 * hydrogen_mass);
    const double height = std::sqrt(square(oh) - square(hh / 2));
    return {{2 * mass_fraction * height, (1 - 2 * mass_fraction) * height, hh / 2, mass_fraction}};
  }

  ROIL_INLINE static void constrain(const ConstraintGeometry& geometry, const Vec3d* r,
                                    const double* /*inverse_mass*/, Vec3d* move) {
    const double* triangle = geometry.values;
    const Vec3d unconstrained[size] = {move[0], r[1] + move[1], r[2] + move[2]};
    const Vec3d centre =
        unconstrained[0] + (unconstrained[1] + unconstrained[2] - unconstrained[0] * 2) *
                               triangle[hydrogen_mass_fraction];

    // Work in a frame whose z is normal to the old triangle. Constraint forces lie in the old
    // plane, so they leave each atom's z unchanged.
    const auto unit = [](Vec3d v) { return v * inverse_sqrt(norm_squared(v)); };
    const Vec3d normal = cross(r[1], r[2]);
    const Vec3d z = unit(normal), x = unit(cross(unconstrained[0] - centre, normal)),
                y = cross(z, x);
    const auto local = [&](Vec3d v) { return Vec3d{dot(v, x), dot(v, y), dot(v, z)}; };
    const Vec3d old1 = local(r[1]), old2 = local(r[2]);
    const Vec3d new1 = local(unconstrained[1] - centre), new2 = local(unconstrained[2] - centre);
    const double oxygen_z = dot(unconstrained[0] - centre, z);

    // Pitch and roll, the paper's phi and psi, tilt the rigid triangle until its atoms have those
    // z.
    const double sin_pitch = oxygen_z / triangle[apex];
    const double sec_pitch = inverse_sqrt(1 - square(sin_pitch));
    const double cos_pitch = (1 - square(sin_pitch)) * sec_pitch;
    const double rise = (new1.z - new2.z) / 2 * sec_pitch;
    const double across = std::sqrt(square(triangle[half_base]) - square(rise));
    const Vec3d rotated[size] = {{0, triangle[apex] * cos_pitch, oxygen_z},
                                 {-across, -triangle[base] * cos_pitch - rise * sin_pitch, new1.z},
                                 {across, -triangle[base] * cos_pitch + rise * sin_pitch, new2.z}};

    // Constraint forces exert no torque about z, which fixes the yaw: alpha sin(yaw) + beta
    // cos(yaw) = gamma.
    const auto flat_dot = [](Vec3d a, Vec3d b) { return a.x * b.x + a.y * b.y; };
    const double alpha = flat_dot(old1, rotated[1]) + flat_dot(old2, rotated[2]);
    const double beta = cross(old1, rotated[1]).z + cross(old2, rotated[2]).z;
    const double gamma = cross(old1, new1).z + cross(old2, new2).z;
    const double weight = square(alpha) + square(beta);
    const double root = std::sqrt(weight - square(gamma)), inverse_weight = 1 / weight;
    const double sin_yaw = (alpha * gamma - beta * root) * inverse_weight;
    const double cos_yaw = (beta * gamma + alpha * root) * inverse_weight;

    ROIL_UNROLL
    for (int k = 0; k < size; ++k) {
      const Vec3d p = rotated[k];
      move[k] = centre - r[k] + x * (p.x * cos_yaw - p.y * sin_yaw) +
                y * (p.x * sin_yaw + p.y * cos_yaw) + z * p.z;
    }
  }
};

}  // namespace roil::md
