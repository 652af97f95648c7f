#include "roil/model/box.hpp"

#include <algorithm>

namespace roil {
namespace {

/// A right angle gives exactly zero, so that a rectangular box has no tilt at all.
double cosine(double angle) {
  const double value = std::cos(angle);
  return std::abs(value) < 1e-14 ? 0 : value;
}

/// How many whole edges to subtract from a tilt. A tilt of exactly half an edge, as in a rhombic
/// dodecahedron, is kept.
double edges_to_subtract(double tilt, double edge) {
  return std::abs(tilt) < 0.5001 * edge ? 0 : std::rint(tilt / edge);
}

}  // namespace

Box Box::from_lengths_and_angles(Vec3d lengths, Vec3d angles) {
  const double sin_gamma = std::sin(angles.z);
  const double x = cosine(angles.y);
  const double y = (cosine(angles.x) - x * cosine(angles.z)) / sin_gamma;
  const double z = std::sqrt(std::max(0.0, 1 - x * x - y * y));
  return {{lengths.x, 0, 0},
          Vec3d{cosine(angles.z), sin_gamma, 0} * lengths.y,
          Vec3d{x, y, z} * lengths.z};
}

BoxRotation::BoxRotation(Vec3d a, Vec3d b, Vec3d c) : x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1} {
  if (a.y != 0 || a.z != 0 || b.z != 0 || a.x < 0 || b.y < 0) {
    x = a / norm(a);
    z = cross(a, b) / norm(cross(a, b));
    y = cross(z, x);
  }
  box = {{dot(x, a), 0, 0}, {dot(x, b), dot(y, b), 0}, (*this)(dot(z, c) < 0 ? -c : c)};
}

Box Box::reduced(Periodic periodic) const {
  Box box = *this;
  if (periodic[1]) box.c -= box.b * edges_to_subtract(box.c.y, box.b.y);
  if (!periodic[0]) return box;
  box.c -= box.a * edges_to_subtract(box.c.x, box.a.x);
  box.b -= box.a * edges_to_subtract(box.b.x, box.a.x);
  return box;
}

}  // namespace roil
