#pragma once

// Exclusions and scaled pairs that follow from the bond graph.

#include <array>
#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// The 1-2 pairs, the 1-3 pairs and so on: element n has the pairs whose shortest path has n + 1
/// bonds. Each pair appears once, with the lower atom first.
std::vector<std::vector<AtomPair>> pairs_by_separation(std::size_t atom_count,
                                                       const std::vector<AtomPair>& bonds,
                                                       int most_bonds);

/// The weights of the nonbonded interactions of 1-2, 1-3 and 1-4 pairs, as in LAMMPS's
/// `special_bonds`.
struct SpecialBonds {
  std::array<double, 3> lennard_jones{}, coulomb{};
};

/// Excludes each pair whose weights are not both 1, and adds a scaled pair if they are not both 0.
/// In a system without charges, the Coulomb weights are ignored.
void apply_special_bonds(Topology& topology, const SpecialBonds& weights);

/// Puts the lower atom of each pair first, sorts the pairs, and drops repeats.
void sort_pairs(std::vector<AtomPair>& pairs);

}  // namespace roil
