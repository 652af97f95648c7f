#pragma once

// A set-up as the driver sees it: its stages, columns and outputs, and a way to make its solver.

#include <memory>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// Throws InputError for an output or a column that doesn't suit the system.
std::unique_ptr<driver::Simulation> make_simulation(Setup setup);

}  // namespace roil::mdsim
