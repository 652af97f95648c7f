#include "roil/model/geometry/voxelize/clipped_surface.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "roil/model/geometry/mesh/triangulate.hpp"
#include "roil/model/geometry/rasterize.hpp"

namespace roil::fluid {
namespace {

using Triangles = std::vector<Corners>;

/// The cross-section at z = 0.5, extruded from z = 0 to 1.
Triangles extruded_section(const Triangles& triangles) {
  constexpr double level = 0.5;
  constexpr Vec3d up = {0, 0, 1};
  Triangles band;
  for (const Corners& c : triangles) {
    if ((c[0].z < level) == (c[1].z < level) && (c[1].z < level) == (c[2].z < level)) continue;
    Vec3d start{}, end{};
    for (int k = 0; k < 3; ++k) {
      const Vec3d from = c[k], to = c[(k + 1) % 3];
      if ((from.z < level) == (to.z < level)) continue;
      const Vec3d point = from + (to - from) * ((level - from.z) / (to.z - from.z));
      (from.z < level ? end : start) = {point.x, point.y, 0};
    }
    band.push_back({start, end, end + up});
    band.push_back({start, end + up, start + up});
  }
  return band;
}

/// Sutherland-Hodgman clipping to the half-space `side * (point[axis] - level) >= 0`.
Triangles clip_at(const Triangles& triangles, int axis, double level, double side) {
  Triangles kept;
  for (const Corners& c : triangles) {
    std::array<Vec3d, 4> polygon{};
    int count = 0;
    for (int k = 0; k < 3; ++k) {
      const Vec3d from = c[k], to = c[(k + 1) % 3];
      const double a = side * (from[axis] - level), b = side * (to[axis] - level);
      if (a >= 0) polygon[count++] = from;
      if (a * b < 0) polygon[count++] = from + (to - from) * (a / (a - b));
    }
    for (int k = 2; k < count; ++k) kept.push_back({polygon[0], polygon[k - 1], polygon[k]});
  }
  return kept;
}

/// Whether the domain's faces across `axis` cut off a part of `box`.
bool is_cut_off(const Grid& grid, const Bounds& box, int axis) {
  if (axis >= grid.dimensions()) return false;
  if (grid.periodic[axis]) return box.size()[axis] > grid.cells[axis];
  // Rounding must not take away a face that lies on the domain's.
  return box.min[axis] < -1e-4 || box.max[axis] > grid.cells[axis] + 1e-4;
}

Triangles clipped_triangles(const Grid& grid, const Shape& shape, int segments, double spacing) {
  if (const auto* disc = std::get_if<Sphere>(&shape); disc && grid.flat) {
    const Vec3d foot = {disc->centre.x, disc->centre.y, 0};
    return clipped_triangles(grid, Cylinder{foot, foot + Vec3d{0, 0, 1}, disc->radius}, segments,
                             spacing);
  }
  const Bounds box = bounds(shape);
  Triangles triangles =
      grid.flat ? extruded_section(triangulate(snap_to_flat_grid(shape), segments, spacing))
                : triangulate(shape, segments, spacing);
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_cut_off(grid, box, axis)) continue;
    triangles = clip_at(clip_at(triangles, axis, 0, 1), axis, grid.cells[axis], -1);
  }
  return triangles;
}

/// Bisects the longest edge, until no edge is longer than two cells.
void subdivide(const Corners& c, Triangles& parts) {
  const auto length_squared = [&](int k) { return norm_squared(c[(k + 1) % 3] - c[k]); };
  int k = length_squared(1) > length_squared(0) ? 1 : 0;
  if (length_squared(2) > length_squared(k)) k = 2;
  if (length_squared(k) <= 4) {
    parts.push_back(c);
    return;
  }
  const Vec3d middle = (c[k] + c[(k + 1) % 3]) / 2;
  subdivide({c[k], middle, c[(k + 2) % 3]}, parts);
  subdivide({middle, c[(k + 1) % 3], c[(k + 2) % 3]}, parts);
}

}  // namespace

Mesh clipped_surface(const Grid& grid, const Shape& shape) {
  // A square of this size has a diagonal of under two cells, and so needs no subdivision.
  constexpr double spacing = 1.4;
  double radius = 0;
  if (const auto* sphere = std::get_if<Sphere>(&shape)) radius = sphere->radius;
  if (const auto* cylinder = std::get_if<Cylinder>(&shape)) radius = cylinder->radius;
  const int quarter = std::clamp(std::ceil(std::numbers::pi / 2 * radius / spacing), 16.0, 256.0);
  Triangles parts;
  for (const Corners& c : clipped_triangles(grid, shape, 4 * quarter, spacing)) subdivide(c, parts);
  return to_indexed_mesh(parts);
}

double frontal_area(const Grid& grid, const Shape& shape, Vec3d direction) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    const Bounds box = bounds(shape);
    if (!is_cut_off(grid, box, 0) && !is_cut_off(grid, box, 1) && !is_cut_off(grid, box, 2)) {
      return sphere->radius * (grid.flat ? 2 : std::numbers::pi * sphere->radius);
    }
  }
  const auto [right, up] = perpendicular_basis(direction);
  std::vector<Vec3d> projection;
  for (const Corners& c : clipped_triangles(grid, shape, 512, std::numeric_limits<double>::max())) {
    for (const Vec3d point : c) projection.push_back({dot(point, right), dot(point, up), 0});
  }
  if (projection.empty()) return 0;
  const Bounds frame = bounds(projection);
  const Vec3d size = frame.size();
  if (size.x * size.y == 0) return 0;

  // The projected triangles overlap, so their union is measured by counting pixels.
  constexpr int pixels = 2048;
  for (Vec3d& point : projection) {
    point -= frame.min;
    point = {point.x / size.x * pixels - 0.5, point.y / size.y * pixels - 0.5, 0};
  }
  std::vector<std::uint8_t> covered(pixels * pixels);
  for (std::size_t k = 0; k < projection.size(); k += 3) {
    rasterize({projection[k], projection[k + 1], projection[k + 2]}, {0, pixels}, {0, pixels},
              [&](int x, int y, double, int) { covered[y * pixels + x] = 1; });
  }
  return size.x * size.y * std::count(covered.begin(), covered.end(), 1) / covered.size();
}

}  // namespace roil::fluid
