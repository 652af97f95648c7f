#pragma once

#include "roil/device/portable.hpp"
#include "roil/device/rounding.hpp"

namespace roil::md {

/// Lays several lists end to end, so that one kernel launch serves them all. Each list starts at a
/// multiple of the warp size, so that no warp has to run the code of two lists.
template <int Lists>
struct WarpAlignedRanges {
  int begin[Lists] = {}, count[Lists] = {};
  int total = 0;

  void append(int list, int length) {
    begin[list] = round_up(total, 32);
    count[list] = length;
    total = begin[list] + length;
  }

  ROIL_INLINE bool holds(int list, int index) const {
    return static_cast<unsigned>(index - begin[list]) < static_cast<unsigned>(count[list]);
  }
};

}  // namespace roil::md
