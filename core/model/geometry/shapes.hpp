#pragma once

// The shapes that a body can have, their transforms and their bounding boxes.

#include <array>
#include <variant>
#include <vector>

#include "roil/model/vec3.hpp"

namespace roil::fluid {

/// An indexed triangle mesh.
struct Mesh {
  /// Indices into `points`. After `repair_mesh`, they run counterclockwise as seen from outside.
  using Triangle = std::array<int, 3>;

  std::vector<Vec3d> points;
  std::vector<Triangle> triangles;
};

struct Sphere {
  Vec3d centre;
  double radius;
};

struct Cylinder {
  /// The centres of the two end caps, which must differ.
  Vec3d from, to;
  double radius;
};

/// A box in any orientation.
struct Box {
  Vec3d centre;
  /// Three orthogonal, nonzero vectors from the centre to the middles of three faces.
  std::array<Vec3d, 3> half_edges;

  /// The axis-aligned box with these corners.
  static Box between(Vec3d min, Vec3d max);
};

using Shape = std::variant<Sphere, Cylinder, Box, Mesh>;

/// A similarity transform: translation, rotation and uniform scaling. A sphere stays a sphere.
struct Transform {
  /// The images of the unit vectors along x, y and z.
  std::array<Vec3d, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vec3d offset{};

  static Transform translation(Vec3d by);
  /// Scales about the origin, by a positive factor.
  static Transform scaling(double factor);
  /// Rotates by the right-hand rule. `angle` is in radians, and `axis` has any length but zero.
  static Transform rotation(Vec3d axis, double angle, Vec3d about = {});

  /// The composition that applies this transform first.
  Transform then(const Transform& next) const;
  Vec3d of_vector(Vec3d v) const { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }
  Vec3d operator()(Vec3d point) const { return of_vector(point) + offset; }
};

Shape transformed(Shape shape, const Transform& transform);

/// An axis-aligned bounding box.
struct Bounds {
  Vec3d min, max;

  Vec3d centre() const { return (min + max) / 2; }
  Vec3d size() const { return max - min; }
};

/// `points` must not be empty.
Bounds bounds(const std::vector<Vec3d>& points);
Bounds bounds(const Shape& shape);

/// Prepares a shape for a flat grid, which sees only the plane z = 0.5. A sphere's centre moves
/// into that plane. Any other shape that just touches the plane moves 0.001 cells through it.
Shape snap_to_flat_grid(Shape shape);

/// Two unit vectors that make a right-handed orthogonal frame with `direction`.
std::array<Vec3d, 2> perpendicular_basis(Vec3d direction);

}  // namespace roil::fluid
