#pragma once

#include "roil/flow/lbm/boundaries/rule.hpp"

namespace roil::lbm {

/// A periodic face: f_in is the population that leaves the cell at the opposite face. The sweep
/// wraps around by itself, so such links exist only along x, where rows are padded to whole packs.
struct Periodic {
  static constexpr RuleTraits traits{.is_open = true, .only_redirects = true};

  static bool applies_to(const Patch& patch) { return patch.is_face(Face::Type::periodic); }

  static bool set_up(LinkSetup& setup) {
    setup.link.set_partner(1, setup.link.c(), -setup.link.c());
    return true;
  }

  template <class Field>
  ROIL_INLINE static auto incoming(const LinkState<Field>& at) {
    return at.interpolated;
  }
};

}  // namespace roil::lbm
