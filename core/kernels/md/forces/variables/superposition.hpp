#pragma once

// The rotation that best fits one set of points onto another, after Horn, J. Opt. Soc. Am. A 4, 629
// (1987): it is the leading eigenvector of a symmetric 4 by 4 matrix.

#include <cmath>

#include "roil/md/state/math.hpp"

namespace roil::md {

/// A rotation, as a unit quaternion.
struct Quaternion {
  double scalar;
  Vec3d vector;

  ROIL_INLINE Vec3d operator()(Vec3d r) const {
    return r + cross(vector, cross(vector, r) + r * scalar) * 2.0;
  }
};

struct Superposition {
  Quaternion rotation;
  /// The weighted sum of the products of the points with the rotated reference.
  double overlap;
};

/// `s[a][b]` is the weighted sum of the centred reference's component a times the points' b.
///
/// Repeated squaring turns the shifted matrix into the projector on its leading eigenvector. That
/// has no branches, and also works where several rotations are equally good.
ROIL_INLINE Superposition superpose(const Vec3d* s) {
  const Vec3d x = s[0], y = s[1], z = s[2];
  const double horn[4][4] = {{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                             {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                             {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                             {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}};
  // No eigenvalue is further from zero. They add up to zero, so `m` starts with a trace of one.
  const double bound = std::sqrt(3 * (norm_squared(x) + norm_squared(y) + norm_squared(z)));
  if (!(bound > 0)) return {};
  double m[4][4];
  ROIL_UNROLL
  for (int k = 0; k < 16; ++k) m[k / 4][k % 4] = (horn[k / 4][k % 4] / bound + (k % 5 == 0)) / 4;
  double trace = 0;
  for (int round = 0; round < 50 && trace < 1 - 1e-12; ++round) {
    double squared[4][4] = {};
    ROIL_UNROLL
    for (int k = 0; k < 64; ++k)
      squared[k / 16][k / 4 % 4] += m[k / 16][k % 4] * m[k % 4][k / 4 % 4];
    trace = squared[0][0] + squared[1][1] + squared[2][2] + squared[3][3];
    const double scale = 1 / trace;
    ROIL_UNROLL
    for (int k = 0; k < 16; ++k) m[k / 4][k % 4] = squared[k / 4][k % 4] * scale;
  }

  // Each row is now a multiple of the eigenvector.
  Superposition fit{};
  double longest = 0;
  ROIL_UNROLL
  for (const auto& row : m) {
    const Vec3d vector{row[1], row[2], row[3]};
    const double length = std::sqrt(square(row[0]) + norm_squared(vector));
    if (length > longest) longest = length, fit.rotation = {row[0] / length, vector / length};
  }
  ROIL_UNROLL
  for (int k = 0; k < 16; ++k) fit.overlap += horn[k / 4][k % 4] * m[k / 4][k % 4];
  return fit;
}

}  // namespace roil::md
