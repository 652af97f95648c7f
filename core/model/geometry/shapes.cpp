#include "roil/model/geometry/shapes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace roil::fluid {
namespace {

void apply_transform(Sphere& sphere, const Transform& transform) {
  sphere = {transform(sphere.centre), sphere.radius * norm(transform.axes[0])};
}

void apply_transform(Cylinder& cylinder, const Transform& transform) {
  cylinder = {transform(cylinder.from), transform(cylinder.to),
              cylinder.radius * norm(transform.axes[0])};
}

void apply_transform(Box& box, const Transform& transform) {
  box.centre = transform(box.centre);
  for (Vec3d& edge : box.half_edges) edge = transform.of_vector(edge);
}

void apply_transform(Mesh& mesh, const Transform& transform) {
  for (Vec3d& point : mesh.points) point = transform(point);
}

Bounds bounds_of(const Sphere& sphere) {
  const Vec3d half_size = Vec3d{1, 1, 1} * sphere.radius;
  return {sphere.centre - half_size, sphere.centre + half_size};
}

Bounds bounds_of(const Cylinder& cylinder) {
  const auto [a, b] = perpendicular_basis(cylinder.to - cylinder.from);
  const Vec3d half_size =
      Vec3d{std::hypot(a.x, b.x), std::hypot(a.y, b.y), std::hypot(a.z, b.z)} * cylinder.radius;
  const Bounds axis = bounds(std::vector{cylinder.from, cylinder.to});
  return {axis.min - half_size, axis.max + half_size};
}

Bounds bounds_of(const Box& box) {
  Vec3d half_size{};
  for (const Vec3d edge : box.half_edges) {
    half_size += {std::abs(edge.x), std::abs(edge.y), std::abs(edge.z)};
  }
  return {box.centre - half_size, box.centre + half_size};
}

Bounds bounds_of(const Mesh& mesh) { return bounds(mesh.points); }

}  // namespace

Box Box::between(Vec3d min, Vec3d max) {
  const Vec3d half = (max - min) / 2;
  return {min + half, {{{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}}};
}

Transform Transform::translation(Vec3d by) { return {.offset = by}; }

Transform Transform::scaling(double factor) {
  Transform result;
  for (Vec3d& axis : result.axes) axis *= factor;
  return result;
}

// Rodrigues's rotation formula, applied to each unit vector.
Transform Transform::rotation(Vec3d axis, double angle, Vec3d about) {
  const Vec3d unit = axis / norm(axis);
  Transform result;
  for (Vec3d& v : result.axes) {
    const Vec3d along = unit * dot(unit, v);
    v = along + (v - along) * std::cos(angle) + cross(unit, v) * std::sin(angle);
  }
  result.offset = about - result.of_vector(about);
  return result;
}

Transform Transform::then(const Transform& next) const {
  return {{next.of_vector(axes[0]), next.of_vector(axes[1]), next.of_vector(axes[2])},
          next(offset)};
}

Shape transformed(Shape shape, const Transform& transform) {
  std::visit([&](auto& each) { apply_transform(each, transform); }, shape);
  return shape;
}

Bounds bounds(const std::vector<Vec3d>& points) {
  Bounds result{points.front(), points.front()};
  for (const Vec3d point : points) {
    for (int axis = 0; axis < 3; ++axis) {
      result.min[axis] = std::min(result.min[axis], point[axis]);
      result.max[axis] = std::max(result.max[axis], point[axis]);
    }
  }
  return result;
}

Bounds bounds(const Shape& shape) {
  return std::visit([](const auto& each) { return bounds_of(each); }, shape);
}

Shape snap_to_flat_grid(Shape shape) {
  constexpr double plane = 0.5, depth = 1e-3;
  const Bounds box = bounds(shape);
  double shift = 0;
  if (std::holds_alternative<Sphere>(shape)) {
    shift = plane - box.centre().z;
  } else if (std::abs(box.min.z - plane) < depth) {
    shift = plane - depth - box.min.z;
  } else if (std::abs(box.max.z - plane) < depth) {
    shift = plane + depth - box.max.z;
  }
  return transformed(std::move(shape), Transform::translation({0, 0, shift}));
}

std::array<Vec3d, 2> perpendicular_basis(Vec3d direction) {
  const Vec3d unit = direction / norm(direction);
  const Vec3d side = cross(std::abs(unit.z) < 0.9 ? Vec3d{0, 0, 1} : Vec3d{0, 1, 0}, unit);
  const Vec3d first = side / norm(side);
  return {first, cross(unit, first)};
}

}  // namespace roil::fluid
