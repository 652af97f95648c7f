#pragma once

// The limits on the lattice's time step. The lattice's fluid is weakly compressible. A longer step
// makes its sound slower, so that any pressure difference compresses it more.

#include <string>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

struct StepLimit {
  /// The longest step that keeps the error near one percent, over the present step.
  double ratio;
  /// The key that causes the error, and what that key does at the present step, for a message.
  const deck::Value* key;
  std::string effect;
  /// A few words for `timestep_limited_by` in the output of `check`.
  std::string reason;
};

/// The limits from pressure differences, and from velocities that change in time.
std::vector<StepLimit> compressibility_limits(const Setup& setup);

/// Shortens `Setup::timestep` until it meets all limits, and returns whether it has changed.
bool shorten_timestep(Setup& setup);

}  // namespace roil::fluidsim
