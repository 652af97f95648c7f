#pragma once

// Makes a system's molecules whole, and checks that the positions can belong to its topology.

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "roil/model/molecules/prepare/system.hpp"

namespace roil {

/// The least and the greatest coordinate along each axis.
std::array<Vec3d, 2> position_bounds(const std::vector<Vec3d>& positions);

struct LongBonds {
  std::size_t count = 0;
  std::string description;  ///< For a message. It names the longest bond.
};

/// The bonds that no thermal motion could have stretched so far.
LongBonds find_long_bonds(const MolecularSystem& system);

/// Decides for each of `StatedForces::direct_bonds` whether the boundary has cut it. If the nearest
/// image gives the bond a natural length, it becomes an ordinary periodic bond, and otherwise it is
/// measured directly. Call this before the molecules are made whole.
void mark_direct_bonds(MolecularSystem& system);

/// Makes the molecules whole and places the virtual sites. Throws InputError for coordinates that
/// seem to be fractional or to belong to another system, and for terms that reach too far across
/// the box.
void prepare_positions(MolecularSystem& system);

}  // namespace roil
