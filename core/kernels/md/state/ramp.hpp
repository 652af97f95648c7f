#pragma once

#include <cstdint>

#include "roil/md/state/math.hpp"

namespace roil::md {

/// A value that changes linearly over a stage's `steps`, and then stays at its last value.
struct Ramp {
  double start = 0, per_step = 0;
  std::int64_t steps = 0;

  static Ramp between(double from, double to, std::int64_t steps) {
    return {from, steps > 0 ? (to - from) / static_cast<double>(steps) : 0, steps};
  }
  ROIL_INLINE double at(std::int64_t step) const {
    return start + per_step * static_cast<double>(lesser(step, steps));
  }
};

}  // namespace roil::md
