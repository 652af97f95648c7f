#pragma once

#include <string>
#include <vector>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// What can run, but may not be what the user meant. Each names its place in the deck.
std::vector<std::string> find_warnings(const Setup& setup);

}  // namespace roil::mdsim
