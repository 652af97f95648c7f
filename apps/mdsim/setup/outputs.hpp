#pragma once

// How a feature asks for an output beyond the log, such as a trajectory or an analysis.

#include <functional>
#include <memory>

#include "roil/driver/simulation.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// The state of a run, from which an output takes its records. Replica exchange swaps the context,
/// so an output keeps a reference to this struct, and none to the context.
struct Running {
  Device& device;
  std::unique_ptr<md::Context> context;
  int stage = 0;
};

/// One of the deck's outputs, checked and ready to be made.
struct OutputRequest {
  driver::OutputPlan plan;
  /// Its argument outlives the result.
  std::function<std::unique_ptr<driver::Output>(const Running&)> make;
};

}  // namespace roil::mdsim
