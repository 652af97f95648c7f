#pragma once

// How far from the origin atoms may lie. Pair forces come from coordinates in the forces'
// precision, which gets coarse out there.

#include <optional>
#include <string>
#include <vector>

#include "roil/md/stepping/host_state.hpp"
#include "roil/md/system/system.hpp"

namespace roil::md {

/// No atom may go further from the origin, since the slots that pad a block lie at `far_away`.
constexpr double max_coordinate = far_away / 100;

/// Up to this coordinate, single precision resolves a thousandth of an atom's diameter.
template <class Real>
double max_precise_coordinate(const System& system) {
  return sizeof(Real) == sizeof(double) ? max_coordinate
                                        : lesser(1e4 * system.scales.length, max_coordinate);
}

/// The positions as the pair forces see them, before they are rounded.
std::vector<Vec3d> wrapped_positions(const System& system, const LayoutBasis& basis,
                                     const Frame& frame);

/// A message, with a remedy, if some atom's forces would be wrong: one beyond `max_coordinate`, or
/// one beyond `max_precise_coordinate` that has a neighbour. A lone atom out there feels no force
/// to get wrong.
template <class Real>
std::optional<std::string> find_atom_out_of_range(const System& system, const LayoutBasis& basis,
                                                  const Frame& frame);

}  // namespace roil::md
