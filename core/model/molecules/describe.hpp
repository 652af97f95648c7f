#pragma once

#include <string>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// "atom 17 (CA of ALA 2)" for index 16: atoms count from 1, and residues as in the file.
std::string describe_atom(const Topology& topology, int atom);

}  // namespace roil
