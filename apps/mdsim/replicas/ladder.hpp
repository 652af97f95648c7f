#pragma once

// Several copies of one system that run as one simulation, each on a rung of a ladder: a
// temperature, or a window. Outputs, columns and checkpoint entries belong to a rung, and replicas
// move between the rungs.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "roil/mdsim/simulation/simulation.hpp"

namespace roil::mdsim {

/// At regular steps there is a round: all replicas are measured, and neighbours may trade places.
struct Ladder {
  using Measurement = std::vector<double>;

  /// The rungs are called "T0", "T1" and so on after it.
  std::string letter;
  /// The deck's simulation on each rung.
  std::vector<std::unique_ptr<MolecularSimulation>> simulations;
  /// For each of the deck's stages. Zero for one that has no rounds.
  std::vector<std::int64_t> steps_between_rounds;
  /// How often a round goes through the pairs (0, 1), (2, 3), ... or, in turn, (1, 2), (3, 4), ...
  /// With zero, replicas stay where they are.
  int sweeps;
  std::uint64_t seed;

  std::function<Measurement(md::Context&, int rung, int stage)> measure;
  /// The logarithm of the Metropolis ratio for the replicas on the rung `lower` and the next.
  std::function<double(int lower, const Measurement& on_lower, const Measurement& on_upper)>
      log_acceptance;
  /// Gives a context the parameters of its new rung. The two rungs are the same for a context that
  /// has taken over a saved state.
  std::function<void(md::Context&, int from, int to, int stage)> move;

  int size() const { return static_cast<int>(simulations.size()); }
  /// The folder of a rung's outputs, and the prefix of its columns.
  std::string label(int rung) const { return letter + std::to_string(rung); }
  /// What the names of a rung's things start with. A lone rung's are those of a plain run.
  std::string prefix(int rung, char separator) const {
    return size() == 1 ? "" : label(rung) + separator;
  }

  /// Adds a rung, which runs `setup` with the random numbers of the rung `index`.
  void add_rung(Setup setup, int index) {
    // The members of an ensemble have consecutive seeds, so these differ in their high bits.
    setup.seed += static_cast<std::uint64_t>(index) << 48;
    simulations.push_back(std::make_unique<MolecularSimulation>(std::move(setup)));
  }
};

}  // namespace roil::mdsim
