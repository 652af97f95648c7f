#include "roil/model/geometry/voxelize/clipped_surface.hpp"

#include <limits>
#include <numbers>

#include "roil/model/geometry/mesh/triangulate.hpp"

namespace roil::fluid {
namespace {

using Triangles = std::vector<Corners>;

/// The outline at z = 0.5, drawn out from z = 0 to 1.
Triangles band_around(const Triangles& triangles) {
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

/// The parts for which `side * (point[axis] - level)` is not negative.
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

/// Whether the domain's faces across `axis` cut a part off.
bool is_cut_off(const Grid& grid, const Bounds& box, int axis) {
  if (axis >= grid.dimensions()) return false;
  if (grid.periodic[axis]) return box.size()[axis] > grid.cells[axis];
  // Rounding must not take away a face that lies on the domain's.
  return box.min[axis] < -1e-4 || box.max[axis] > grid.cells[axis] + 1e-4;
}

Triangles triangles_in(const Grid& grid, const Shape& shape, int segments, double spacing) {
  if (const auto* disc = std::get_if<Sphere>(&shape); disc && grid.flat) {
    const Vec3d foot = {disc->centre.x, disc->centre.y, 0};
    return triangles_in(grid, Cylinder{foot, foot + Vec3d{0, 0, 1}, disc->radius}, segments,
                        spacing);
  }
  const Bounds box = bounds(shape);
  Triangles triangles = grid.flat
                            ? band_around(triangulate(through_plane(shape), segments, spacing))
                            : triangulate(shape, segments, spacing);
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_cut_off(grid, box, axis)) continue;
    triangles = clip_at(clip_at(triangles, axis, 0, 1), axis, grid.cells[axis], -1);
  }
  return triangles;
}

/// Halves the longest edge until none is over two cells.
void split_into(const Corners& c, Triangles& parts) {
  const auto length_squared = [&](int k) { return norm_squared(c[(k + 1) % 3] - c[k]); };
  int k = length_squared(1) > length_squared(0) ? 1 : 0;
  if (length_squared(2) > length_squared(k)) k = 2;
  if (length_squared(k) <= 4) {
    parts.push_back(c);
    return;
  }
  const Vec3d middle = (c[k] + c[(k + 1) % 3]) / 2;
  split_into({c[k], middle, c[(k + 2) % 3]}, parts);
  split_into({middle, c[(k + 1) % 3], c[(k + 2) % 3]}, parts);
}

}  // namespace

Mesh surface(const Grid& grid, const Shape& shape) {
  // The diagonal of a square of this size needs no splitting.
  constexpr double spacing = 1.4;
  double radius = 0;
  if (const auto* sphere = std::get_if<Sphere>(&shape)) radius = sphere->radius;
  if (const auto* cylinder = std::get_if<Cylinder>(&shape)) radius = cylinder->radius;
  const int quarter = std::clamp(std::ceil(std::numbers::pi / 2 * radius / spacing), 16.0, 256.0);
  Triangles parts;
  for (const Corners& c : triangles_in(grid, shape, 4 * quarter, spacing)) split_into(c, parts);
  return join_triangles(parts);
}

double frontal_area(const Grid& grid, const Shape& shape, Vec3d direction) {
  if (const auto* sphere = std::get_if<Sphere>(&shape)) {
    const Bounds box = bounds(shape);
    if (!is_cut_off(grid, box, 0) && !is_cut_off(grid, box, 1) && !is_cut_off(grid, box, 2)) {
      return sphere->radius * (grid.flat ? 2 : std::numbers::pi * sphere->radius);
    }
  }
  const auto [right, up] = across(direction);
  std::vector<Vec3d> shadow;
  for (const Corners& c : triangles_in(grid, shape, 512, std::numeric_limits<double>::max())) {
    for (const Vec3d point : c) shadow.push_back({dot(point, right), dot(point, up), 0});
  }
  if (shadow.empty()) return 0;
  const Bounds frame = bounds(shadow);
  const Vec3d size = frame.size();
  if (size.x * size.y == 0) return 0;

  constexpr int pixels = 2048;
  for (Vec3d& point : shadow) {
    point -= frame.min;
    point = {point.x / size.x * pixels - 0.5, point.y / size.y * pixels - 0.5, 0};
  }
  std::vector<std::uint8_t> dark(pixels * pixels);
  for (std::size_t k = 0; k < shadow.size(); k += 3) {
    scan({shadow[k], shadow[k + 1], shadow[k + 2]}, {0, pixels}, {0, pixels},
         [&](int x, int y, double, int) { dark[y * pixels + x] = 1; });
  }
  return size.x * size.y * std::count(dark.begin(), dark.end(), 1) / dark.size();
}

}  // namespace roil::fluid
