#pragma once

// Boundaries are sparse lists of links, which are grouped into patches.

#include <cstdint>
#include <string>

#include "roil/flow/lbm/lattice/stencil.hpp"
#include "roil/flow/lbm/setup/settings.hpp"

namespace roil::lbm {

/// A named part of a block's boundary, all of whose links have one boundary condition.
struct Patch {
  /// A block's patches are its six faces, in the order of `Settings::faces`, and then its bodies.
  static constexpr int first_body = 6;

  /// Such as "x-" or "body 0".
  std::string name;
  /// One of the two is null.
  const Face* face = nullptr;
  const Body* body = nullptr;

  bool is_face(Face::Type type) const { return face && face->type == type; }
  const Motion& motion() const { return face ? face->motion : body->motion; }
};

/// A lattice velocity c that leads from a fluid cell across a boundary. The population f_out leaves
/// along c. Streaming brings none back along -c, so the link's rule has to supply that one, f_in.
///
/// Every rule starts from a linear interpolation between f_out and one other population, the
/// partner:
///
///   (1 - partner_weight) f_out + partner_weight f_partner
struct Link {
  static constexpr int at_rest = -1;

  Vec3<std::uint16_t> cell;
  /// As neighbours' indices: c, the offset to the partner's cell, and the partner's velocity.
  std::uint8_t direction, to_partner, partner_direction;
  /// An index into `BoundaryRules`.
  std::uint8_t rule : 4;
  /// The share of f_in that a block of another level supplies, in place of the rule.
  std::uint8_t coupled_eighths : 4;
  std::uint16_t patch;
  float partner_weight;
  /// An index among the links whose wall moves, or `at_rest`.
  int moving = at_rest;

  constexpr Vec3<int> c() const { return neighbor_offset(direction); }

  void set_partner(double weight, Vec3<int> offset, Vec3<int> velocity) {
    partner_weight = static_cast<float>(weight);
    to_partner = neighbor_index(offset);
    partner_direction = neighbor_index(velocity);
  }
};

}  // namespace roil::lbm
