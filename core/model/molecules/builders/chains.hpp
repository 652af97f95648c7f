#pragma once

// Builds melts of bead-spring polymers.

#include <array>
#include <cstdint>
#include <vector>

#include "roil/model/molecules/frame.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil {

/// `count` linear chains of `length` beads each.
struct Chains {
  int count, length;
  /// The types of the beads along a chain, repeated to its end.
  std::vector<int> sequence{0};
  double bond_length;
  /// The smallest distance between beads i and i + 2, which keeps a walk from folding back. It must
  /// be less than two bond lengths.
  double least_span = 0;
};

/// Each chain is a residue, and each bead a copy of `kinds[type]`. The topology has connections and
/// a Lennard-Jones table of zeros, but no bonded terms or exclusions.
Topology chain_topology(const Chains& chains, const std::vector<Atom>& kinds);

/// Random walks that start at random points of `box`. They are unwrapped and may overlap. The same
/// seed gives the same walks. Throws InputError if `least_span` is too long.
Frame random_walks(const Chains& chains, const Box& box, std::uint64_t seed);

/// The atoms of every angle: two connections that share their middle atom.
std::vector<std::array<int, 3>> connected_triples(const Topology& topology);

}  // namespace roil
