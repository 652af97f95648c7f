#pragma once

// `velocities`: new velocities from the Maxwell-Boltzmann distribution at the start of a stage.

#include <cstddef>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// Whether the stage with this index finds the atoms at rest, and has no `velocities` of its own.
bool starts_at_rest(const Setup& setup, std::size_t stage);

}  // namespace roil::mdsim
