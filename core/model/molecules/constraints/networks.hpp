#pragma once

// Which atoms a topology's constraints tie together.

#include <span>
#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// The connected components of `Topology::coupled_constraints`, each in ascending order.
std::vector<std::vector<int>> constraint_networks(const Topology& topology);

/// Every constraint: those of waters and stars, and the coupled ones.
std::vector<FixedDistance> constrained_distances(const Topology& topology);

/// Calls `visit(atoms)` with the atoms of each water, star and network.
template <class Visit>
void for_each_constrained_set(const Topology& topology, Visit visit) {
  for (const ConstraintGroup& group : topology.constraints)
    visit(std::span<const int>(group.atoms.data(), group.size));
  for (const std::vector<int>& atoms : constraint_networks(topology))
    visit(std::span<const int>(atoms));
}

/// Throws InputError if `atoms` hold a part of a network, but not all of it.
void require_whole_networks(const Topology& topology, const std::vector<int>& atoms);

}  // namespace roil
