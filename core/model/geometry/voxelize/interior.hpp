#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "roil/model/geometry/voxelize/ray_casting.hpp"

namespace roil::fluid {

struct Interior {
  /// By `window.grid().index`: 1 where the cell's centre is inside, and 0 elsewhere.
  std::vector<std::uint8_t> inside;
  /// A point on the rim of an opening that leaves many cells in doubt.
  std::optional<Vec3d> opening;
};

/// For a mesh with open edges, the lines along each axis vote.
Interior find_interior(const Grid& grid, const Shape& shape, const Window& window);

}  // namespace roil::fluid
