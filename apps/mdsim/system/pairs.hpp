#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "roil/io/deck/deck.hpp"
#include "roil/model/molecules/mixing.hpp"
#include "roil/model/molecules/settings.hpp"

namespace roil::mdsim {

struct System;

/// The potentials between types of atom.
struct Pairs {
  /// Terms that the topology's Lennard-Jones table can hold in their place.
  struct Table {
    std::vector<SigmaEpsilon> entries;
    double cutoff;
    bool is_repulsive;  ///< WCA, which is always shifted and has no tail.
  };

  std::vector<md::PairTerm> terms;
  std::optional<Table> table;
  /// The least sigma sqrt(m / epsilon) of the Lennard-Jones terms.
  double least_time = std::numeric_limits<double>::infinity();

  double longest_cutoff() const;
};

/// The types that `name` stands for: by their name, by their number from 1, or "*" for all. Throws
/// InputError if there are none.
std::vector<int> read_types(const deck::Value& name, const Topology& topology);

std::optional<Mixing> read_mixing(const deck::Deck& deck);

/// Reads a `pair` list. Unlike types that it leaves out get mixed terms if there is a rule, and
/// are otherwise an InputError unless the topology has a many-body potential.
Pairs read_pairs(const deck::Value& list, const deck::Deck& deck, const System& system);

}  // namespace roil::mdsim
