#pragma once

// Names an atom in a message.

#include <string>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Gives "atom 17 (CA of ALA 2)" for index 16. Atoms count from 1, and residues have the numbers of
/// the input file.
std::string describe_atom(const Topology& topology, int atom);

}  // namespace roil
