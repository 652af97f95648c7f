#pragma once

#include <algorithm>
#include <cmath>

#include "roil/model/geometry/grid.hpp"

namespace roil::fluid {

/// The value at a point in lattice coordinates, from `value(index)` of the cells. It is trilinear
/// between their centres, and constant beyond a face that is not periodic.
template <class Result, class Value>
Result interpolate_cells(const Grid& grid, Vec3d point, const Value& value) {
  point -= Grid::centre({});
  const Vec3d corner{std::floor(point.x), std::floor(point.y), std::floor(point.z)};
  Result sum{};
  for (int k = 0; k < 8; ++k) {
    Vec3<int> cell{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double node = corner[axis] + (k >> axis & 1), count = grid.cells[axis];
      weight *= 1 - std::abs(point[axis] - node);
      cell[axis] = static_cast<int>(grid.periodic[axis] ? node - count * std::floor(node / count)
                                                        : std::clamp(node, 0.0, count - 1));
    }
    sum += value(grid.index(cell)) * weight;
  }
  return sum;
}

}  // namespace roil::fluid
