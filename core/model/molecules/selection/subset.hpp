#pragma once

#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// The given atoms, in ascending order, with their connections and without a force field. All
/// residues are kept, so `Atom::residue` still counts as in the whole system.
Topology subset(const Topology& topology, const std::vector<int>& atoms);

/// The positions and velocities of the given atoms, in the same box.
Frame subset(const Frame& frame, const std::vector<int>& atoms);

}  // namespace roil
