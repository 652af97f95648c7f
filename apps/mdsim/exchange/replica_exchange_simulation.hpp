#pragma once

#include <memory>

#include "roil/driver/simulation.hpp"
#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// One simulation that holds a replica for each of the deck's `exchange.temperatures`, so that one
/// checkpoint has them all at the same step. Throws InputError.
std::unique_ptr<driver::Simulation> make_replica_exchange_simulation(const Setup& setup);

}  // namespace roil::mdsim
