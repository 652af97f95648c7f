#pragma once

#include "roil/flow/lbm/boundaries/rule.hpp"

namespace roil::lbm {

/// A no-slip wall on a face of the domain, by halfway bounce-back: f_in = f_out - 6 w c·u, for a
/// wall that slides at u.
struct BounceBack {
  static constexpr RuleTraits traits{};

  static bool applies_to(const Patch& patch) { return patch.is_face(Face::Type::wall); }

  /// Where walls meet, their edge moves at their mean velocity. Its components through any closed
  /// face are dropped, since they would act as a leak.
  static bool set_up(LinkSetup& setup) {
    std::array<const Motion*, 3> motions{};
    Vec3d kept = {1, 1, 1};
    int walls = 0;
    for (const int index : setup.faces) {
      const Face& face = setup.settings.faces[index];
      if (face.type == Face::Type::wall) motions[walls++] = &face.motion;
      if (!face.is_open()) kept[index / 2] = 0;
    }
    setup.move_wall(1.0 / walls, motions);
    for (int axis = 0; axis < 3 && setup.moving; ++axis) setup.moving->factor[axis] *= kept[axis];
    return true;
  }

  template <class Field>
  ROIL_INLINE static auto incoming(const LinkState<Field>& at) {
    return at.walls.reflect(at.interpolated, at.link, at.params).population;
  }
};

}  // namespace roil::lbm
