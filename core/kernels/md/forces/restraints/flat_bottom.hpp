#pragma once

#include <cmath>

#include "roil/device/portable.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

/// The part of a displacement `d` that stretches a flat-bottomed spring: what lies beyond a
/// positive `radius`, or is missing to a negative one. Only the axes that have a weight count, so
/// the flat part is a sphere, a cylinder or a layer.
ROIL_INLINE Vec3d beyond_flat_bottom(Vec3d d, Vec3d weights, double radius) {
  const Vec3d axes = Vec3<bool>{weights.x != 0, weights.y != 0, weights.z != 0}.as<double>();
  d = times(d, axes);
  const double distance = norm(d), excess = distance - std::abs(radius);
  if (excess * radius <= 0) return {};
  // From the very centre, any way out will do.
  return distance > 0 ? d * (excess / distance) : axes * (excess / norm(axes));
}

}  // namespace roil::md
