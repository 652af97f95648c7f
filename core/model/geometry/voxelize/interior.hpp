#pragma once

// The inside test: which cell centres lie within a shape.

#include <cstdint>
#include <optional>
#include <vector>

#include "roil/model/geometry/voxelize/ray_casting.hpp"

namespace roil::fluid {

struct Interior {
  /// By `range.grid().index`: 1 where the cell's centre is inside, and 0 elsewhere.
  std::vector<std::uint8_t> inside;
  /// If a quarter of the inside cells are ambiguous: a point on the rim of the opening near them.
  std::optional<Vec3d> opening;
};

/// Fills the cells between a ray's entry and its exit. A closed shape needs only rays along x. For
/// a mesh with open edges, rays are cast along each axis, and the majority decides.
Interior find_interior(const Grid& grid, const Shape& shape, const CellRange& range);

}  // namespace roil::fluid
