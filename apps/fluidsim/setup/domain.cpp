#include "roil/fluidsim/setup/domain.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace roil::fluidsim {

void Domain::require_value_per_axis(const deck::Value& list) const {
  if (std::ssize(list.children) == dimensions()) return;
  list.fail(fmt::format("expected {} values, as 'domain.{}' has, not {}", dimensions(),
                        has_cell_size ? "min" : "cells", list.children.size()));
}

Vec3d Domain::read_vector(const deck::Value& list) const {
  require_value_per_axis(list);
  return {list.children[0].number, list.children[1].number,
          grid.flat ? 0 : list.children[2].number};
}

Vec3d Domain::read_direction(const deck::Value& list) const {
  const Vec3d along = read_vector(list);
  if (norm(along) == 0) list.fail("a direction can't be zero");
  return along / norm(along);
}

fluid::Bounds Domain::read_corners(const deck::Value& keys) const {
  const fluid::Bounds box{read_vector(keys["min"]), read_vector(keys["max"])};
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (box.size()[axis] > 0) continue;
    keys["max"].children[axis].fail(
        fmt::format("must be above that of 'min', {}", keys["min"].children[axis].text));
  }
  return box;
}

double Domain::read_coordinate(const deck::Value& value, int axis) const {
  const double edge = spacing * aspect[axis], at = (value.number - origin[axis]) / edge,
               end = grid.cells[axis];
  if (at < -rounding_tolerance || at > end + rounding_tolerance) {
    value.fail(fmt::format("{} is outside the domain; keep {} between {} and {}", value.text,
                           axis_names[axis], units.show(origin[axis], Quantity::length),
                           units.show(origin[axis] + end * edge, Quantity::length)));
  }
  return std::clamp(at, 0.0, end);
}

Vec3d Domain::read_point(const deck::Value& list) const {
  require_value_per_axis(list);
  Vec3d at{0, 0, 0.5};
  for (int axis = 0; axis < dimensions(); ++axis)
    at[axis] = read_coordinate(list.children[axis], axis);
  return at;
}

std::vector<Vec3d> Domain::read_points(const deck::Value& lists) const {
  if (lists.children.empty()) lists.fail("has no point");
  std::vector<Vec3d> found;
  found.reserve(lists.children.size());
  for (const deck::Value& list : lists.children) found.push_back(read_point(list));
  return found;
}

fluid::Bounds Domain::read_region(const deck::Value& keys, const char* name) const {
  fluid::Bounds part = bounds();
  const deck::Value* given = keys.find(name);
  if (!given) return part;
  const fluid::Bounds box = read_corners(*given);
  for (int axis = 0; axis < dimensions(); ++axis) {
    part.min[axis] = std::max(part.min[axis], to_lattice(box.min)[axis]);
    part.max[axis] = std::min(part.max[axis], to_lattice(box.max)[axis]);
    if (part.size()[axis] <= 0)
      given->fail("is outside the domain, which reaches " + show(bounds()));
  }
  return part;
}

std::vector<Vec3d> Domain::sample_points() const {
  const auto along = [&](int axis) {
    const int cells = grid.cells[axis], count = std::min(cells, grid.flat ? 129 : 33);
    std::vector<double> centres(count, 0.5);
    for (int i = 1; i < count; ++i) centres[i] += std::floor(i * (cells - 1.0) / (count - 1));
    return centres;
  };
  const std::vector<double> xs = along(0), ys = along(1);
  std::vector<Vec3d> centres;
  for (const double z : along(2)) {
    for (const double y : ys) {
      for (const double x : xs) centres.push_back({x, y, z});
    }
  }
  return centres;
}

std::string Domain::show(Vec3d point) const {
  std::vector<std::string> parts(dimensions());
  for (int axis = 0; axis < dimensions(); ++axis) {
    parts[axis] = units.show(from_lattice(point)[axis], Quantity::length);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string Domain::show(const fluid::Bounds& bounds) const {
  return fmt::format("from {} to {}", show(bounds.min), show(bounds.max));
}

}  // namespace roil::fluidsim
