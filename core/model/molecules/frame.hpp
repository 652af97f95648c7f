#pragma once

#include <optional>
#include <vector>

#include "roil/model/box.hpp"
#include "roil/model/vec3.hpp"

namespace roil {

/// Where the atoms are and how they move, in input order.
struct Frame {
  std::vector<Vec3d> positions;
  std::vector<Vec3d> velocities;  ///< Empty where there are none.
  std::optional<Box> box;         ///< None in vacuum.
};

}  // namespace roil
