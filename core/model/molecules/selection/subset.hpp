#pragma once

// Cuts a system down to selected atoms, for output.

#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Keeps `atoms`, which are in ascending order, and the connections among them, but no force field.
/// All residues are kept, so `Atom::residue` has the same values as in the whole system.
Topology subset(const Topology& topology, const std::vector<int>& atoms);

/// The positions and velocities of the given atoms, in the same box.
Frame subset(const Frame& frame, const std::vector<int>& atoms);

}  // namespace roil
