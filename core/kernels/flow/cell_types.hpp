#pragma once

#include <cstdint>

#include "roil/device/portable.hpp"

namespace roil::flow {

/// A view of one byte for each cell, which says whether the cell is fluid or in which body it lies.
struct CellTypes {
  /// A `boundary` cell is fluid, and has links. The cells of body k are `solid + k`.
  enum : std::uint8_t { bulk, boundary, solid };

  /// Null if all cells are `bulk`.
  const std::uint8_t* by_cell;

  ROIL_INLINE int operator()(std::int64_t index) const {
    return by_cell ? by_cell[index] : int{bulk};
  }
  ROIL_INLINE bool is_solid(std::int64_t index) const { return (*this)(index) >= solid; }
};

}  // namespace roil::flow
