#pragma once

// The topology of a system without bonds, such as a crystal or the atoms of an XYZ file.

#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Atom i is a copy of `kinds[types[i]]`, and the kinds' names become the types' names. All atoms
/// are in one residue, and the Lennard-Jones table is all zeros.
Topology atomic_topology(const std::vector<Atom>& kinds, const std::vector<int>& types);

}  // namespace roil
