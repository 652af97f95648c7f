#include "roil/model/molecules/constraints/networks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "roil/model/errors.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/describe.hpp"

namespace roil {

std::vector<std::vector<int>> constraint_networks(const Topology& topology) {
  std::vector<std::vector<int>> networks;
  if (topology.coupled_constraints.empty()) return networks;
  std::vector<AtomPair> pairs;
  pairs.reserve(topology.coupled_constraints.size());
  for (const FixedDistance& fixed : topology.coupled_constraints) pairs.push_back(fixed.atoms);
  const Adjacency partners(topology.atoms.size(), pairs);
  std::vector<bool> is_found(topology.atoms.size());
  for (const AtomPair& pair : pairs) {
    if (is_found[pair[0]]) continue;
    is_found[pair[0]] = true;
    std::vector<int>& atoms = networks.emplace_back(1, pair[0]);
    for (std::size_t place = 0; place < atoms.size(); ++place) {
      for (const int next : partners[atoms[place]]) {
        if (!is_found[next]) atoms.push_back(next);
        is_found[next] = true;
      }
    }
    std::ranges::sort(atoms);
  }
  return networks;
}

std::vector<FixedDistance> constrained_distances(const Topology& topology) {
  std::vector<FixedDistance> distances = topology.coupled_constraints;
  for (const ConstraintGroup& group : topology.constraints) {
    for (int k = 1; k < group.size; ++k)
      distances.push_back({{group.atoms[0], group.atoms[k]}, group.lengths[k - 1]});
    if (group.water) distances.push_back({{group.atoms[1], group.atoms[2]}, group.lengths[2]});
  }
  return distances;
}

void require_whole_networks(const Topology& topology, const std::vector<int>& atoms) {
  if (topology.coupled_constraints.empty()) return;
  std::vector<bool> is_held(topology.atoms.size());
  for (const int atom : atoms) is_held[atom] = true;
  for (const FixedDistance& fixed : topology.coupled_constraints) {
    const auto [a, b] = fixed.atoms;
    if (is_held[a] == is_held[b]) continue;
    throw InputError(fmt::format(
        "has {} but not {}, and a chain of constraints joins them; select all of its atoms, or "
        "constrain fewer bonds",
        describe_atom(topology, is_held[a] ? a : b), describe_atom(topology, is_held[a] ? b : a)));
  }
}

}  // namespace roil
