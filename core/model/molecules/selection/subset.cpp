#include "roil/model/molecules/selection/subset.hpp"

namespace roil {
namespace {

template <class Item>
std::vector<Item> gather(const std::vector<Item>& items, const std::vector<int>& indices) {
  std::vector<Item> gathered;
  gathered.reserve(indices.size());
  for (const int index : indices) gathered.push_back(items[index]);
  return gathered;
}

}  // namespace

Topology subset(const Topology& topology, const std::vector<int>& atoms) {
  Topology part;
  part.atoms = gather(topology.atoms, atoms);
  part.residue_names = topology.residue_names;
  part.residue_numbers = topology.residue_numbers;
  part.residue_chains = topology.residue_chains;
  part.residue_insertions = topology.residue_insertions;
  part.type_count = topology.type_count;
  part.type_names = topology.type_names;
  std::vector<int> new_index(topology.atoms.size(), -1);
  for (std::size_t i = 0; i < atoms.size(); ++i) new_index[atoms[i]] = static_cast<int>(i);
  for (const auto& [i, j] : topology.connections) {
    if (new_index[i] >= 0 && new_index[j] >= 0) {
      part.connections.push_back({new_index[i], new_index[j]});
    }
  }
  return part;
}

Frame subset(const Frame& frame, const std::vector<int>& atoms) {
  Frame part{.positions = gather(frame.positions, atoms), .box = frame.box};
  if (!frame.velocities.empty()) part.velocities = gather(frame.velocities, atoms);
  return part;
}

}  // namespace roil
