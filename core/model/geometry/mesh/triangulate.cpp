#include "roil/model/geometry/mesh/triangulate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "roil/model/geometry/mesh/weld.hpp"

namespace roil::fluid {
namespace {

struct Ring {
  double height, radius;
};

/// The surface of revolution through `rings`, which are listed from the lower end to the upper.
std::vector<Corners> revolve(const std::vector<Ring>& rings, Vec3d origin, Vec3d axis,
                             int segments) {
  const auto [first, second] = perpendicular_basis(axis);
  std::vector<Vec3d> spokes;
  for (int k = 0; k < segments; ++k) {
    const double angle = 2 * std::numbers::pi * k / segments;
    spokes.push_back(first * std::cos(angle) + second * std::sin(angle));
  }
  const auto point = [&](const Ring& ring, int k) {
    return origin + axis * ring.height + spokes[k % segments] * ring.radius;
  };
  std::vector<Corners> result;
  for (std::size_t r = 1; r < rings.size(); ++r) {
    const Ring &low = rings[r - 1], &high = rings[r];
    for (int k = 0; k < segments; ++k) {
      if (low.radius > 0) result.push_back({point(low, k), point(low, k + 1), point(high, k)});
      if (high.radius > 0) {
        result.push_back({point(low, k + 1), point(high, k + 1), point(high, k)});
      }
    }
  }
  return result;
}

std::vector<Corners> triangles_of(const Sphere& sphere, int segments, double /*spacing*/) {
  const int bands = segments / 2;
  std::vector<Ring> rings = {{-sphere.radius, 0}};
  for (int k = 1; k < bands; ++k) {
    const double angle = std::numbers::pi * k / bands;
    rings.push_back({-sphere.radius * std::cos(angle), sphere.radius * std::sin(angle)});
  }
  rings.push_back({sphere.radius, 0});
  return revolve(rings, sphere.centre, {0, 0, 1}, segments);
}

std::vector<Corners> triangles_of(const Cylinder& cylinder, int segments, double spacing) {
  const double length = norm(cylinder.to - cylinder.from), radius = cylinder.radius;
  std::vector<Ring> rings = {{0, 0}};
  for (const Ring end : {Ring{0, radius}, Ring{length, radius}, Ring{length, 0}}) {
    const Ring start = rings.back();
    const double rise = end.height - start.height, widening = end.radius - start.radius;
    const int count = std::clamp(std::ceil(std::hypot(rise, widening) / spacing), 1.0, 1024.0);
    for (int k = 1; k < count; ++k) {
      rings.push_back({start.height + rise * k / count, start.radius + widening * k / count});
    }
    rings.push_back(end);
  }
  return revolve(rings, cylinder.from, (cylinder.to - cylinder.from) / length, segments);
}

std::vector<Corners> triangles_of(const Box& box, int /*segments*/, double /*spacing*/) {
  std::vector<Corners> result;
  for (int face = 0; face < 6; ++face) {
    const Vec3d out = box.half_edges[face / 2] * (face % 2 == 0 ? -1 : 1);
    const Vec3d middle = box.centre + out, a = box.half_edges[(face / 2 + 1) % 3];
    Vec3d b = box.half_edges[(face / 2 + 2) % 3];
    if (dot(cross(a, b), out) < 0) b = -b;
    result.push_back({middle - a - b, middle + a - b, middle + a + b});
    result.push_back({middle - a - b, middle + a + b, middle - a + b});
  }
  return result;
}

std::vector<Corners> triangles_of(const Mesh& mesh, int /*segments*/, double /*spacing*/) {
  std::vector<Corners> result(mesh.triangles.size());
  std::transform(mesh.triangles.begin(), mesh.triangles.end(), result.begin(),
                 [&](const Mesh::Triangle& triangle) { return corners(mesh.points, triangle); });
  return result;
}

}  // namespace

std::vector<Corners> triangulate(const Shape& shape, int segments, double spacing) {
  return std::visit([&](const auto& each) { return triangles_of(each, segments, spacing); }, shape);
}

Mesh to_indexed_mesh(const std::vector<Corners>& triangles) {
  Mesh mesh;
  for (const Corners& triangle : triangles) {
    const int first = static_cast<int>(mesh.points.size());
    mesh.points.insert(mesh.points.end(), triangle.begin(), triangle.end());
    mesh.triangles.push_back({first, first + 1, first + 2});
  }
  weld_vertices(mesh);
  return mesh;
}

}  // namespace roil::fluid
