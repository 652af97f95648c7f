#pragma once

#include "roil/flow/lbm/collisions/trt.hpp"

namespace roil::lbm {

/// A single relaxation time: f += ω (f_eq - f). That is TRT with equal rates, so BGK uses TRT's
/// kernels.
template <class Real>
struct BgkCollision {
  static constexpr Collision info{
      .name = "bgk",
      .description = "the BGK collision",
      .citation = "Y. H. Qian, D. d'Humières and P. Lallemand, Europhys. Lett. 17, 479 (1992)"};

  static TrtCollision<Real> create(const CollisionSetup& /*setup*/) {
    return {.fixed_odd_rate = 0};
  }
};

}  // namespace roil::lbm
