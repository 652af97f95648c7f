#pragma once

// Sums over the lanes of a Team. All lanes call them together, and each gets the result.

#include "roil/device/loops/parallel_sum.hpp"
#include "roil/device/loops/teams.hpp"

namespace roil {

template <class Number>
ROIL_INLINE Number sum_over_team(Number value) {
  ROIL_UNROLL
  for (int bit = Team::size() / 2; bit > 0; bit /= 2) value += Team::exchange(value, bit);
  return value;
}

/// For a struct of doubles, in place.
template <class Sums>
ROIL_INLINE void add_up_over_team(Sums& sums) {
  ROIL_UNROLL
  for (int k = 0; k < Components<Sums>::count; ++k)
    Components<Sums>::of(sums)[k] = sum_over_team(Components<Sums>::of(sums)[k]);
}

}  // namespace roil
