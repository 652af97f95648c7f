#include "roil/model/molecules/builders/chains.hpp"

#include "roil/model/errors.hpp"
#include "roil/model/molecules/adjacency.hpp"
#include "roil/model/molecules/builders/atomic_topology.hpp"
#include "roil/model/seeded_random.hpp"

namespace roil {

Topology chain_topology(const Chains& chains, const std::vector<Atom>& kinds) {
  std::vector<int> types(static_cast<std::size_t>(chains.count) * chains.length);
  for (std::size_t bead = 0; bead < types.size(); ++bead) {
    types[bead] = chains.sequence[bead % chains.length % chains.sequence.size()];
  }
  Topology topology = atomic_topology(kinds, types);
  topology.residue_names.assign(chains.count, "MOL");
  for (int bead = 0; bead < static_cast<int>(types.size()); ++bead) {
    topology.atoms[bead].residue = bead / chains.length;
    if (bead % chains.length > 0) topology.connections.push_back({bead - 1, bead});
  }
  return topology;
}

Frame random_walks(const Chains& chains, const Box& box, std::uint64_t seed) {
  const double span = chains.least_span / chains.bond_length;
  if (span >= 2) throw InputError("two bonds can't span twice their length or more");
  const double least_cosine = span * span / 2 - 1;
  SeededRandom random(seed);
  Frame frame{.box = box};
  for (int chain = 0; chain < chains.count; ++chain) {
    Vec3d position = box.cartesian({random.uniform(), random.uniform(), random.uniform()});
    Vec3d heading = random.direction({0, 0, 1}, -1);
    for (int bead = 0; bead < chains.length; ++bead) {
      frame.positions.push_back(position);
      position += heading * chains.bond_length;
      heading = random.direction(heading, least_cosine);
    }
  }
  return frame;
}

std::vector<std::array<int, 3>> connected_triples(const Topology& topology) {
  const Adjacency bonded(topology);
  std::vector<std::array<int, 3>> triples;
  for (int middle = 0; middle < static_cast<int>(topology.atoms.size()); ++middle) {
    for (const int first : bonded[middle]) {
      for (const int last : bonded[middle]) {
        if (first < last) triples.push_back({first, middle, last});
      }
    }
  }
  return triples;
}

}  // namespace roil
