#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Linear chains of beads.
struct Chains {
  int count, length;
  /// The types of the beads along a chain, repeated to its end.
  std::vector<int> sequence{0};
  double bond_length;
  /// The least distance between a bead and the next but one, which keeps a walk from folding back.
  /// It is less than two bond lengths.
  double least_span = 0;
};

/// One residue for each chain, whose beads are copies of `kinds[type]`. It has connections and a
/// Lennard-Jones table of zeros, but no bonded term and no exclusion.
Topology chain_topology(const Chains& chains, const std::vector<Atom>& kinds);

/// Random walks from random points of `box`. They are whole, and they overlap. The same seed gives
/// the same walks. Throws InputError for a span that can't be reached.
Frame random_walks(const Chains& chains, const Box& box, std::uint64_t seed);

/// Each two connections that share an atom, which is in the middle.
std::vector<std::array<int, 3>> connected_triples(const Topology& topology);

}  // namespace roil
