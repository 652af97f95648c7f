#pragma once

// A flow that has been read and checked, as the driver sees it.

#include <memory>

#include "roil/driver/program.hpp"

namespace roil::fluidsim {

/// `deck` outlives the simulation. Throws InputError.
std::unique_ptr<driver::Simulation> make_simulation(const deck::Deck& deck,
                                                    const driver::Options& options);

}  // namespace roil::fluidsim
