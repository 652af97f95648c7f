#pragma once

// The graph of bonds, or of any other list of atom pairs.

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// For each atom, the atoms that it is paired with, in compressed sparse row form.
class Adjacency {
 public:
  Adjacency(std::size_t atom_count, const std::vector<AtomPair>& pairs)
      : starts_(atom_count + 1), partners_(2 * pairs.size()) {
    for (const auto& [i, j] : pairs) {
      ++starts_[i + 1];
      ++starts_[j + 1];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<std::size_t> next = starts_;
    for (const auto& [i, j] : pairs) {
      partners_[next[i]++] = j;
      partners_[next[j]++] = i;
    }
  }

  /// The graph of the chemical bonds.
  explicit Adjacency(const Topology& topology)
      : Adjacency(topology.atoms.size(), topology.connections) {}

  std::span<const int> operator[](std::size_t atom) const {
    return {partners_.data() + starts_[atom], starts_[atom + 1] - starts_[atom]};
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<int> partners_;
};

/// The pair with its lower atom first.
constexpr AtomPair ordered(int i, int j) { return i < j ? AtomPair{i, j} : AtomPair{j, i}; }

}  // namespace roil
