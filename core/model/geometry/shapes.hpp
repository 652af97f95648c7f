#pragma once

#include <array>
#include <variant>
#include <vector>

#include "roil/model/vec3.hpp"

namespace roil::fluid {

struct Mesh {
  /// Counterclockwise from outside, once mended.
  using Triangle = std::array<int, 3>;

  std::vector<Vec3d> points;
  std::vector<Triangle> triangles;
};

struct Sphere {
  Vec3d centre;
  double radius;
};

/// `from` and `to` are the centres of its ends, and differ.
struct Cylinder {
  Vec3d from, to;
  double radius;
};

struct Box {
  Vec3d centre;
  /// From the centre to the middle of three faces: at right angles, and none of them zero.
  std::array<Vec3d, 3> half_edges;

  static Box between(Vec3d min, Vec3d max);
};

using Shape = std::variant<Sphere, Cylinder, Box, Mesh>;

/// Moves, turns and scales, and so keeps a shape's kind.
struct Transform {
  /// Where the unit vectors along x, y and z go.
  std::array<Vec3d, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3d offset{};

  static Transform translation(Vec3d by);
  /// About the origin, by a positive factor.
  static Transform scaling(double factor);
  /// By the right-hand rule, in radians. `axis` has any length but zero.
  static Transform rotation(Vec3d axis, double angle, Vec3d about = {});

  Transform then(const Transform& next) const;
  Vec3d of_vector(Vec3d v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  Vec3d operator()(Vec3d point) const { return of_vector(point) + offset; }
};

Shape transformed(Shape shape, const Transform& transform);

struct Bounds {
  Vec3d min, max;

  Vec3d centre() const { return (min + max) / 2; }
  Vec3d size() const { return max - min; }
};

/// There is at least one point.
Bounds bounds(const std::vector<Vec3d>& points);
Bounds bounds(const Shape& shape);

/// For a flat grid, whose plane is z = 0.5: moves a sphere's centre into the plane, and a shape
/// that only starts or ends there a little way through it.
Shape through_plane(Shape shape);

/// Two unit vectors that make a right-handed frame with `direction`.
std::array<Vec3d, 2> across(Vec3d direction);

}  // namespace roil::fluid
