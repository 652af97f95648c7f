#pragma once

#include <cstdint>

#include "roil/device/portable.hpp"

namespace roil::flow {

/// What each cell is. Where the array is null, all are `inner`.
struct Kinds {
  /// A cell at the `edge` is fluid, and has links. A body's number is added to `solid`.
  enum : std::uint8_t { inner, edge, solid };

  const std::uint8_t* by_cell;

  ROIL_INLINE int operator()(std::int64_t index) const {
    return by_cell ? by_cell[index] : int{inner};
  }
};

}  // namespace roil::flow
