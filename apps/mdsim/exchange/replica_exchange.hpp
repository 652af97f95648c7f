#pragma once

// Temperature replica exchange, as a deck's `exchange` key asks for it.

#include <memory>

#include "roil/driver/simulation.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// One simulation with a replica for each of the deck's `exchange.temperatures`. Throws InputError.
std::unique_ptr<driver::Simulation> make_replica_exchange_simulation(const Setup& setup);

}  // namespace roil::mdsim
