#pragma once

#include "roil/flow/lbm/boundaries/rule.hpp"

namespace roil::lbm {

/// An inlet with a given velocity u, as bounce-back from a wall that moves at u:
/// f_in = f_out - 6 w c·u.
struct VelocityInlet {
  static constexpr RuleTraits traits{.is_open = true, .returns_mass = true};

  static bool applies_to(const Patch& patch) { return patch.is_face(Face::Type::inlet); }

  static bool set_up(LinkSetup& setup) {
    setup.move_wall(1, {&setup.patch.motion()});
    return true;
  }

  template <class Field>
  ROIL_INLINE static auto incoming(const LinkState<Field>& at) {
    return at.walls.reflect(at.with_returned_mass(at.interpolated), at.link, at.params).population;
  }
};

}  // namespace roil::lbm
