#include "roil/model/molecules/water.hpp"

#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/elements.hpp"

namespace roil {

std::vector<Water> find_waters(const Topology& topology) {
  std::vector<AtomPair> between_atoms = topology.connections;
  std::erase_if(between_atoms, [&](AtomPair pair) {
    return topology.atoms[pair[0]].mass == 0 || topology.atoms[pair[1]].mass == 0;
  });
  const Adjacency bonded(topology.atoms.size(), between_atoms);
  const auto is_end_hydrogen = [&](int atom) {
    return topology.atoms[atom].element == element::hydrogen && bonded[atom].size() == 1;
  };
  std::vector<Water> waters;
  for (int atom = 0; atom < static_cast<int>(topology.atoms.size()); ++atom) {
    const auto partners = bonded[atom];
    if (topology.atoms[atom].element == element::oxygen && partners.size() == 2 &&
        is_end_hydrogen(partners[0]) && is_end_hydrogen(partners[1])) {
      const auto [first, second] = ordered(partners[0], partners[1]);
      waters.push_back({atom, first, second});
    }
  }
  return waters;
}

std::vector<bool> water_atoms(const Topology& topology) {
  std::vector<bool> is_water(topology.atoms.size());
  for (const Water& water : find_waters(topology)) {
    for (const int atom : water) is_water[atom] = true;
  }
  for (const VirtualSite& site : topology.virtual_sites) {
    is_water[site.atom] = is_water[site.parents[0]];
  }
  return is_water;
}

}  // namespace roil
