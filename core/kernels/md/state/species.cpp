#include "roil/md/state/species.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "roil/md/state/atoms.hpp"
#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil::md {
namespace {

const LennardJones& pair_parameters(const Topology& topology, int a, int b) {
  return topology.lennard_jones[a * topology.type_count + b];
}

/// The types that are in use, and that have a Lennard-Jones term with some type in use.
std::vector<int> interacting_types(const Topology& topology) {
  std::vector<bool> used(topology.type_count);
  for (const Atom& atom : topology.atoms) used[atom.type] = true;
  std::vector<int> types;
  for (int a = 0; a < topology.type_count; ++a) {
    bool interacts = false;
    for (int b = 0; b < topology.type_count; ++b) {
      const LennardJones& pair = pair_parameters(topology, a, b);
      interacts |= used[a] && used[b] && (pair.c6 != 0 || pair.c12 != 0);
    }
    if (interacts) types.push_back(a);
  }
  return types;
}

}  // namespace

Species::Species(const Topology& topology, bool merge_types, const Alchemy* alchemy) {
  std::vector<int> renumbered(topology.type_count, no_lennard_jones);
  if (merge_types) {
    const std::vector<int> kept = interacting_types(topology);
    for (const int old : kept) renumbered[old] = type_count++;
    lennard_jones.resize(type_count * type_count);
    for (const int a : kept) {
      for (const int b : kept) {
        lennard_jones[renumbered[a] * type_count + renumbered[b]] = pair_parameters(topology, a, b);
      }
    }
  } else {
    std::iota(renumbered.begin(), renumbered.end(), 0);
    type_count = topology.type_count;
    lennard_jones = topology.lennard_jones;
    lennard_jones.resize(type_count * type_count);
  }

  population.resize(type_count);
  for (const Atom& atom : topology.atoms) {
    charge.push_back(atom.charge * std::sqrt(topology.coulomb_constant));
    // A fixed atom never moves, so any mass will do to tell it from a virtual site.
    inverse_mass.push_back(atom.mass > 0 ? 1 / atom.mass : atom.is_fixed ? 1 : 0);
    type.push_back(renumbered[atom.type]);
    ++population[type.back()];
    total_mass += atom.mass;
  }
  least_mass = 1 / std::ranges::max(inverse_mass);

  if (!alchemy) return;
  is_alchemical.resize(charge.size());
  for (const AlchemicalAtom& changing : alchemy->atoms) {
    const auto [a, b] = changing.charge;
    charge[changing.atom] =
        (std::abs(a) > std::abs(b) ? a : b) * std::sqrt(topology.coulomb_constant);
    is_alchemical[changing.atom] = 1;
  }
}

}  // namespace roil::md
