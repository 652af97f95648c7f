#pragma once

#include "roil/model/vec3.hpp"

namespace roil::md {

/// One step of a biased run.
struct BiasSample {
  /// The values of the bias's variables.
  Vec3d point;
  /// The logarithm of the step's weight in an unbiased average, up to a constant.
  double log_weight;
};

}  // namespace roil::md
