#pragma once

// What to change in a deck whose lattice is unstable or inaccurate. Each text ends a message.

#include <string>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

std::string advise_shorter_timestep(const Setup& setup);

/// For a time step that is longer than the automatic one would be.
std::string advise_automatic_timestep(const Setup& setup);

/// For a flow that the grid doesn't resolve.
std::string advise_more_damping(const Setup& setup);

}  // namespace roil::fluidsim
