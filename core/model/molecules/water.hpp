#pragma once

// Recognises water by its bonds and elements, whatever its residue is called.

#include <array>
#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// A water's oxygen and its two hydrogens, in that order.
using Water = std::array<int, 3>;

/// The molecules that consist of one oxygen and two hydrogens, not counting virtual sites.
std::vector<Water> find_waters(const Topology& topology);

/// For each atom, whether it is part of a water.
std::vector<bool> water_atoms(const Topology& topology);

}  // namespace roil
