#pragma once

#include "roil/flow/lbm/collisions/collision.hpp"
#include "roil/flow/lbm/collisions/stress.hpp"

namespace roil::lbm {

/// The regularised collision, which discards every moment above the second order. The momentum flux
/// after it is u u + (1 - ω) Π'.
template <class Real>
struct RegularizedCollision {
  static constexpr Collision info{
      .name = "regularized",
      .description = "the regularised collision",
      .citation = "J. Latt and B. Chopard, Math. Comput. Simul. 72, 165 (2006)",
      .stores_moments = true,
      .max_cell_reynolds = 30};

  static RegularizedCollision create(const CollisionSetup& /*setup*/) { return {}; }

  template <int Dimensions, class T>
  ROIL_INLINE static void collide(Moments<T>& m, const CellParameters<T>& cell) {
    relax_central_moments<Dimensions>(m, cell);
    unrolled<6>([&](auto index) ROIL_INLINED {
      constexpr int k = moment::xx + decltype(index)::value;
      m[k] += m[moment::x + moment::first_axis(k)] * m[moment::x + moment::second_axis(k)];
    });
  }
};

}  // namespace roil::lbm
