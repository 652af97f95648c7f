#pragma once

#include "roil/flow/lbm/collisions/collision.hpp"
#include "roil/flow/lbm/collisions/stress.hpp"

namespace roil::lbm {

/// The regularised collision, which discards every moment above the second order.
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
    relax_momentum_flux<Dimensions>(m, cell);
  }

  template <int Size, class T>
  ROIL_INLINE static auto populations(const Moments<T>& stored, int c_y, Real unit) {
    return [=, &stored](int c_x) ROIL_INLINED {
      return [=, &stored](int c_z) ROIL_INLINED {
        return stored.template population<Size>({c_x, c_y, c_z}, unit);
      };
    };
  }
};

}  // namespace roil::lbm
