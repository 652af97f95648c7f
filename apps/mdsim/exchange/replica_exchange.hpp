#pragma once

// Temperature replica exchange, as a deck's `exchange` key asks for it. Outputs, columns and
// checkpoint entries belong to a temperature index, and replicas move between those indices.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "roil/mdsim/simulation/simulation.hpp"

namespace roil::mdsim {

/// All values are in the model's units.
struct ReplicaExchange {
  struct Stage {
    std::int64_t steps_between_attempts;
    /// Zero at constant volume.
    double pressure;
  };

  /// In rising order, each with the deck's simulation at that temperature.
  std::vector<double> temperatures;
  std::vector<std::unique_ptr<MolecularSimulation>> simulations;
  /// For each of the deck's stages. Empty for one in which replicas are not exchanged.
  std::vector<std::optional<Stage>> stages;
  double boltzmann;
  std::uint64_t seed;

  int size() const { return static_cast<int>(temperatures.size()); }
};

/// Throws InputError.
ReplicaExchange read_replica_exchange(const Setup& setup);

/// "T0", "T1" and so on: the folder of a temperature's outputs, and the prefix of its columns.
inline std::string temperature_label(int index) {
  return std::string("T").append(std::to_string(index));
}

}  // namespace roil::mdsim
