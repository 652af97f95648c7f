#pragma once

#include <array>
#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Element n has the pairs whose shortest path is of n + 1 bonds, each once, the lower atom first.
std::vector<std::vector<AtomPair>> pairs_by_separation(std::size_t atom_count,
                                                       const std::vector<AtomPair>& bonds,
                                                       int most_bonds);

/// Factors on what acts between atoms that are one, two and three connections apart.
struct SpecialBonds {
  std::array<double, 3> lennard_jones{}, coulomb{};
};

/// Adds an exclusion for each such pair that isn't at full strength, and a scaled pair, from the
/// charges and the Lennard-Jones table, for what is left of it. With no charge in the system, the
/// factors for Coulomb don't matter.
void apply_special_bonds(Topology& topology, const SpecialBonds& weights);

/// Puts the lower atom of each pair first, sorts the pairs, and drops repeats.
void sort_pairs(std::vector<AtomPair>& pairs);

}  // namespace roil
