#include "roil/model/molecules/exclusions.hpp"

#include <algorithm>
#include <utility>

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/mixing.hpp"

namespace roil {

std::vector<std::vector<AtomPair>> pairs_by_separation(std::size_t atom_count,
                                                       const std::vector<AtomPair>& bonds,
                                                       int most_bonds) {
  const Adjacency bonded(atom_count, bonds);
  std::vector<std::vector<AtomPair>> pairs(most_bonds);
  std::vector<int> reached_from(atom_count, -1), shell, next;
  for (int root = 0; root < static_cast<int>(atom_count); ++root) {
    reached_from[root] = root;
    shell.assign(1, root);
    for (std::vector<AtomPair>& found : pairs) {
      next.clear();
      for (const int inner : shell) {
        for (const int atom : bonded[inner]) {
          if (std::exchange(reached_from[atom], root) == root) continue;
          next.push_back(atom);
          if (atom > root) found.push_back({root, atom});
        }
      }
      std::swap(shell, next);
    }
  }
  return pairs;
}

void apply_special_bonds(Topology& topology, const SpecialBonds& weights) {
  const std::vector<Atom>& atoms = topology.atoms;
  const bool charged =
      std::any_of(atoms.begin(), atoms.end(), [](const Atom& atom) { return atom.charge != 0; });
  const auto pairs = pairs_by_separation(atoms.size(), topology.connections, 3);
  for (std::size_t n = 0; n < pairs.size(); ++n) {
    const double dispersion = weights.lennard_jones[n];
    const double coulomb = charged ? weights.coulomb[n] : dispersion;
    if (dispersion == 1 && coulomb == 1) continue;
    for (const AtomPair pair : pairs[n]) {
      topology.exclusions.push_back(pair);
      if (dispersion == 0 && coulomb == 0) continue;
      const Atom &first = atoms[pair[0]], &second = atoms[pair[1]];
      const LennardJones full =
          topology.lennard_jones[first.type * topology.type_count + second.type];
      topology.scaled_pairs.push_back(
          {pair, first.charge * second.charge * coulomb, scaled(full, dispersion)});
    }
  }
  sort_pairs(topology.exclusions);
}

void sort_pairs(std::vector<AtomPair>& pairs) {
  for (AtomPair& pair : pairs) pair = ordered(pair[0], pair[1]);
  std::sort(pairs.begin(), pairs.end());
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
}

}  // namespace roil
