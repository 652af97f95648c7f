#include "roil/model/molecules/builders/atomic_topology.hpp"

namespace roil {

Topology atomic_topology(const std::vector<Atom>& kinds, const std::vector<int>& types) {
  Topology topology;
  topology.atoms.reserve(types.size());
  for (const int type : types) topology.atoms.emplace_back(kinds[type]).type = type;
  for (const Atom& kind : kinds) topology.type_names.push_back(kind.name);
  topology.residue_names = {kinds.size() == 1 ? kinds[0].name : "MOL"};
  topology.type_count = static_cast<int>(kinds.size());
  topology.lennard_jones.resize(kinds.size() * kinds.size());
  return topology;
}

}  // namespace roil
