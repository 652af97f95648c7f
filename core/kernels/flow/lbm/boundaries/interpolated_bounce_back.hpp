#pragma once

#include "roil/flow/lbm/boundaries/rule.hpp"

namespace roil::lbm {

/// A body's surface, at a fraction q of the link, by the linear interpolation of Bouzidi, Firdaouss
/// and Lallemand, Phys. Fluids 13, 3452. For a surface that slides at u:
///
///   q >= 1/2:  f_in = (f_out - 6 w c·u) / (2 q) + (1 - 1 / (2 q)) f(x, -c)
///   q <  1/2:  f_in = 2 q f_out + (1 - 2 q) f(x - c, c) - 6 w c·u
///
/// Where x - c is no fluid, the second becomes halfway bounce-back.
struct InterpolatedBounceBack {
  static constexpr RuleTraits traits{.returns_mass = true};

  static bool applies_to(const Patch& patch) { return patch.body != nullptr; }

  static bool set_up(LinkSetup& setup) {
    const Vec3<int> c = setup.link.c();
    const double q = setup.fraction, scale = q >= 0.5 ? 0.5 / q : 1;
    if (q >= 0.5) {
      setup.link.set_partner(1 - scale, {}, -c);
    } else if (setup.has_fluid_behind) {
      setup.link.set_partner(1 - 2 * q, -c, c);
    }
    setup.move_wall(scale, {&setup.patch.motion()});
    return true;
  }

  template <class Field>
  ROIL_INLINE static auto incoming(const LinkState<Field>& at) {
    using Real = typename Field::Real;
    const Link& link = at.link;
    const auto wall = at.walls.reflect(at.with_returned_mass(at.interpolated), link, at.params);
    if (wall.initial_term == 0) return wall.population;
    // During the smooth start, fluid runs into the body, which is unstable at low viscosity.
    // Blending in f(x, -c), up to the weight of 1/2 that q = 1 has, damps that. More would be
    // unstable again.
    const Real present = link.to_partner == neighbor_index({}) ? link.partner_weight : 0;
    return wall.population +
           Real(1 - wall.ramp) * (Real(0.5) - present) / (1 - present) *
               (at.field.outgoing(link.cell.as<int>(), -link.c()) - wall.population);
  }
};

}  // namespace roil::lbm
