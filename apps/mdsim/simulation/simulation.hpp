#pragma once

#include <memory>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// Checks the deck's outputs too. Throws InputError.
std::unique_ptr<driver::Simulation> make_simulation(Setup setup);

}  // namespace roil::mdsim
