#pragma once

#include "roil/flow/lbm/boundaries/rule.hpp"

namespace roil::lbm {

/// A periodic face: f_in is the population that leaves the cell at the opposite face. The sweep
/// wraps around by itself, so such links exist only along x, where rows are padded to whole packs.
///
/// The rule also serves a link between levels that meets no wall. Whatever share of it is not
/// coupled streams in from the neighbour.
struct Periodic {
  static constexpr RuleTraits traits{.is_open = true, .only_redirects = true};

  static bool applies_to(const Patch& patch) {
    return patch.is_face(Face::Type::periodic) || patch.is_face(Face::Type::coarser);
  }

  static bool set_up(LinkSetup& setup) {
    if (!is_fluid(setup.settings, setup.cell() + setup.link.c())) return false;
    setup.link.set_partner(1, setup.link.c(), -setup.link.c());
    return true;
  }

  template <class Field>
  ROIL_INLINE static auto incoming(const LinkState<Field>& at) {
    return at.interpolated;
  }
};

}  // namespace roil::lbm
