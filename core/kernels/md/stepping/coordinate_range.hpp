#pragma once

#include <optional>
#include <string>
#include <vector>

#include "roil/md/stepping/host_state.hpp"
#include "roil/md/system/system.hpp"

// Pair forces come from coordinates in the forces' precision, which gets coarse far from the
// origin.
namespace roil::md {

/// No atom may go further from the origin, since the slots that pad a block lie at `far_away`.
constexpr double farthest_atom = far_away / 100;

/// Up to this coordinate, single precision resolves a thousandth of an atom's diameter.
template <class Real>
double precise_reach(const System& system) {
  return sizeof(Real) == sizeof(double) ? farthest_atom
                                        : lesser(1e4 * system.scales.length, farthest_atom);
}

/// The positions as the pair forces see them, before they are rounded.
std::vector<Vec3d> particle_positions(const System& system, const Basis& basis, const Frame& frame);

/// Names an atom whose forces would be wrong, and the remedy: one beyond `farthest_atom`, or one
/// beyond `precise_reach` that has a neighbour. A lone atom out there feels no force to get wrong.
template <class Real>
std::optional<std::string> find_out_of_reach(const System& system, const Basis& basis,
                                             const Frame& frame);

}  // namespace roil::md
