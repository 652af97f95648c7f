#pragma once

#include <array>

#include "roil/model/vec3.hpp"

namespace roil {

/// Whether space repeats along each edge of a box.
using Periodic = std::array<bool, 3>;
inline constexpr Periodic all_periodic{true, true, true};

/// A periodic cell with `a` along x and `b` in the xy plane.
struct Box {
  Vec3d a{1, 0, 0}, b{0, 1, 0}, c{0, 0, 1};

  /// From edge lengths and the angles alpha, beta and gamma, in radians. Angles that make no cell
  /// give a volume that is not positive.
  static Box from_lengths_and_angles(Vec3d lengths, Vec3d angles);

  constexpr double volume() const { return a.x * b.y * c.z; }
  constexpr Box scaled(double factor) const { return {a * factor, b * factor, c * factor}; }
  constexpr Vec3d cartesian(Vec3d s) const { return a * s.x + b * s.y + c * s.z; }

  constexpr Vec3d fractional(Vec3d r) const {
    const double z = r.z / c.z;
    const double y = (r.y - z * c.y) / b.y;
    return {(r.x - y * b.x - z * c.x) / a.x, y, z};
  }

  /// The shortest image of `d`, provided that it is shorter than half of `least_height()`.
  constexpr Vec3d minimum_image(Vec3d d) const {
    if (4 * norm_squared(d) < least_height() * least_height()) return d;
    d -= c * std::rint(d.z / c.z);
    d -= b * std::rint(d.y / b.y);
    return d - a * std::rint(d.x / a.x);
  }

  /// Likewise, among the images along periodic edges only.
  Vec3d minimum_image(Vec3d d, Periodic periodic) const;

  /// No two images of a point are closer than this, so half of it is the longest cutoff.
  constexpr double least_height() const {
    const double least = a.x < b.y ? a.x : b.y;
    return least < c.z ? least : c.z;
  }

  /// The same lattice with the least skew: no tilt exceeds half the edge that it leans along.
  Box reduced(Periodic periodic = all_periodic) const;

  friend constexpr bool operator==(const Box&, const Box&) = default;
};

/// The rotation that brings any three edges into the form of a `Box`. Where they are left-handed,
/// the third is reversed, which leaves the lattice as it is.
struct Alignment {
  Alignment(Vec3d a, Vec3d b, Vec3d c);

  constexpr Vec3d operator()(Vec3d r) const { return {dot(x, r), dot(y, r), dot(z, r)}; }
  constexpr bool turns() const { return x != Vec3d{1, 0, 0} || y != Vec3d{0, 1, 0}; }

  Vec3d x, y, z;
  Box box;  ///< Its volume is not positive if the edges lie in a plane.
};

}  // namespace roil
