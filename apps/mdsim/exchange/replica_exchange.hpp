#pragma once

#include <memory>
#include <string>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// That of a temperature's folder, and the prefix of its columns.
inline std::string rung_name(int rung) { return std::string("T").append(std::to_string(rung)); }

/// One simulation that holds a replica for each of the deck's `exchange.temperatures`, so that one
/// checkpoint has them all at one step. Throws InputError.
std::unique_ptr<driver::Simulation> make_exchange(const Setup& setup);

}  // namespace roil::mdsim
