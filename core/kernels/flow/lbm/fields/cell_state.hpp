#pragma once

// The plain data through which a field is read and set.

#include <cstdint>

#include "roil/device/portable.hpp"
#include "roil/model/vec3.hpp"

namespace roil::lbm {

struct CellState {
  Vec3d velocity;
  double pressure;
};

/// `count` cells, by `Grid::index`: those in `list`, or without a list those from `first` on.
struct CellSelection {
  std::int64_t first, count;
  const std::int64_t* list = nullptr;

  /// The index of the k-th cell. A range wraps around the ends of a grid of `size` cells.
  ROIL_INLINE std::int64_t index(std::int64_t k, std::int64_t size) const {
    return list ? list[k] : ((first + k) % size + size) % size;
  }
};

}  // namespace roil::lbm
