#pragma once

#include "roil/md/constraints/shake.hpp"

namespace roil::md {

/// A rigid O, H, H. Its constraints have a closed solution, SETTLE (Miyamoto and Kollman,
/// J. Comput. Chem. 13, 952): three rotations of the ideal triangle about its centre of mass.
struct Water {
  static constexpr int size = 3, links = 3;
  ROIL_HD static constexpr int from(int link) { return link / 2; }
  ROIL_HD static constexpr int to(int link) { return link == 0 ? 1 : 2; }

  /// The ideal triangle has O at (0, apex), and the hydrogens at (-+half_base, -base).
  enum Parameter { apex, base, half_base, hydrogen_share };

  static Geometry geometry(double oxygen_mass, double hydrogen_mass, double oh, double hh) {
    const double share = hydrogen_mass / (oxygen_mass + 2 * hydrogen_mass);
    const double height = std::sqrt(square(oh) - square(hh / 2));
    return {{2 * share * height, (1 - 2 * share) * height, hh / 2, share}};
  }

  ROIL_INLINE static void constrain(const Geometry& geometry, const Vec3d* r,
                                    const double* /*inverse_mass*/, Vec3d* move) {
    const double* ideal = geometry.values;
    const Vec3d reached[size] = {move[0], r[1] + move[1], r[2] + move[2]};
    const Vec3d centre =
        reached[0] + (reached[1] + reached[2] - reached[0] * 2) * ideal[hydrogen_share];

    // Constraint forces lie in the old plane, so along its normal, z, nothing is left to change.
    const auto unit = [](Vec3d v) { return v * inverse_sqrt(norm_squared(v)); };
    const Vec3d normal = cross(r[1], r[2]);
    const Vec3d z = unit(normal), x = unit(cross(reached[0] - centre, normal)), y = cross(z, x);
    const auto local = [&](Vec3d v) { return Vec3d{dot(v, x), dot(v, y), dot(v, z)}; };
    const Vec3d old1 = local(r[1]), old2 = local(r[2]);
    const Vec3d new1 = local(reached[1] - centre), new2 = local(reached[2] - centre);
    const double oxygen_z = dot(reached[0] - centre, z);

    // Pitch and roll bring the ideal triangle to those heights.
    const double sin_pitch = oxygen_z / ideal[apex];
    const double sec_pitch = inverse_sqrt(1 - square(sin_pitch));
    const double cos_pitch = (1 - square(sin_pitch)) * sec_pitch;
    const double rise = (new1.z - new2.z) / 2 * sec_pitch;
    const double across = std::sqrt(square(ideal[half_base]) - square(rise));
    const Vec3d tilted[size] = {{0, ideal[apex] * cos_pitch, oxygen_z},
                                {-across, -ideal[base] * cos_pitch - rise * sin_pitch, new1.z},
                                {across, -ideal[base] * cos_pitch + rise * sin_pitch, new2.z}};

    // The yaw leaves the constraints with no torque: along sin(yaw) + turn cos(yaw) = wanted.
    const auto flat_dot = [](Vec3d a, Vec3d b) { return a.x * b.x + a.y * b.y; };
    const double along = flat_dot(old1, tilted[1]) + flat_dot(old2, tilted[2]);
    const double turn = cross(old1, tilted[1]).z + cross(old2, tilted[2]).z;
    const double wanted = cross(old1, new1).z + cross(old2, new2).z;
    const double weight = square(along) + square(turn);
    const double root = std::sqrt(weight - square(wanted)), inverse_weight = 1 / weight;
    const double sin_yaw = (along * wanted - turn * root) * inverse_weight;
    const double cos_yaw = (turn * wanted + along * root) * inverse_weight;

    ROIL_UNROLL
    for (int k = 0; k < size; ++k) {
      const Vec3d p = tilted[k];
      move[k] = centre - r[k] + x * (p.x * cos_yaw - p.y * sin_yaw) +
                y * (p.x * sin_yaw + p.y * cos_yaw) + z * p.z;
    }
  }
};

}  // namespace roil::md
