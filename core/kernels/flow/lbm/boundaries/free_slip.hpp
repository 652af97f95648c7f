#pragma once

#include "roil/flow/lbm/boundaries/rule.hpp"

namespace roil::lbm {

/// A free-slip wall or plane of symmetry, by specular reflection: the cell beyond the face is the
/// mirror image of the one before it.
struct FreeSlip {
  static constexpr RuleTraits traits{.only_redirects = true};

  static bool applies_to(const Patch& patch) { return patch.is_face(Face::Type::slip); }

  /// The partner leaves the nearest cell inside the domain. Its velocity is mirrored at each slip
  /// face that the link crosses.
  static bool set_up(LinkSetup& setup) { return set_partner(setup, offset_along_faces(setup)); }

  static Vec3<int> offset_along_faces(const LinkSetup& setup) {
    Vec3<int> offset = setup.link.c();
    for (const int face : setup.faces) offset[face / 2] = 0;
    return offset;
  }

  static bool set_partner(LinkSetup& setup, Vec3<int> offset) {
    Vec3<int> velocity = -setup.link.c();
    for (const int face : setup.faces) {
      if (setup.settings.faces[face].type == Face::Type::slip) velocity[face / 2] *= -1;
    }
    if (!is_fluid(setup.settings, setup.cell() + offset)) return false;
    setup.link.set_partner(1, offset, velocity);
    return true;
  }

  template <class Field>
  ROIL_INLINE static auto incoming(const LinkState<Field>& at) {
    return at.interpolated;
  }
};

}  // namespace roil::lbm
