#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "roil/driver/simulation.hpp"

namespace roil::mdsim {

/// What replicas need to trade their states, in the model's units.
struct Ladder {
  struct Stage {
    std::int64_t steps_between;
    /// Zero at constant volume.
    double pressure;
  };

  std::vector<std::unique_ptr<driver::Simulation>> rungs;
  std::vector<double> temperatures;
  /// By the deck's stages. Nothing where there is no exchange.
  std::vector<std::optional<Stage>> stages;
  double boltzmann;
  UnitSystem units;
  std::uint64_t seed;
};

/// Its log has each rung's columns, then `replica`, and `acceptance` for all but the last.
/// The arguments outlive it.
std::unique_ptr<app::Solver> make_ladder_solver(const Ladder& ladder, Device& device);

}  // namespace roil::mdsim
