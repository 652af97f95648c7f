#pragma once

// The list of collisions. The deck's choices, the sweeps and the tests all follow from it.
//
// A collision is a template over the real type, with these members:
//
//   info      A static constexpr `Collision`.
//   create    A static function from a `CollisionSetup` to the operator, which holds the
//             parameters and is passed to kernels by value.
//   collide   Updates one cell. It is `collide(f, moments, cell_parameters)` for populations, and
//             `collide<Dimensions>(moments, cell_parameters)` if `info.stores_moments`.
//
// One that stores moments also rebuilds the populations that leave a cell, as the static function
// `populations<Size>(moments, c_y, unit)(c_x)(c_z)`. Each call does the work that the later ones
// share. The moments are in multiples of `unit`, and outlive the calls.

#include <array>

#include "roil/flow/lbm/collisions/bgk.hpp"
#include "roil/flow/lbm/collisions/cumulant.hpp"
#include "roil/flow/lbm/collisions/regularized.hpp"
#include "roil/flow/lbm/collisions/trt.hpp"

namespace roil::lbm {

template <template <class> class... Entries>
struct CollisionList {
  static constexpr std::array<Collision, sizeof...(Entries)> all{Entries<float>::info...};

  /// Calls `visit` with the operator of the collision that has this name.
  template <class Real, class Visit>
  static void with_operator(std::string_view name, const CollisionSetup& setup, Visit visit) {
    ((Entries<Real>::info.name == name ? visit(Entries<Real>::create(setup)) : void()), ...);
  }
};

using Collisions =
    CollisionList<BgkCollision, TrtCollision, CumulantCollision, RegularizedCollision>;

}  // namespace roil::lbm
