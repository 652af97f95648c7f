#pragma once

// What limits the lattice's time step. Its fluid is compressible, and the longer the step, the
// slower its sound and the more that any pressure compresses it.

#include <string>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

struct StepLimit {
  /// The longest step that keeps the error near a percent, over the present one.
  double share;
  const deck::Value* key;
  /// What the key does at the present step, as the rest of a sentence.
  std::string effect;
  /// A few words for `check`.
  std::string reason;
};

/// Those that the deck's pressures and its changes in time set.
std::vector<StepLimit> compression_limits(const Setup& setup);

/// Makes the step heed all limits, and says whether that changed it.
bool shorten_timestep(Setup& setup);

}  // namespace roil::fluidsim
