#pragma once

#include "roil/driver/methods.hpp"
#include "roil/io/deck/node.hpp"

namespace roil::mdsim {

/// Tells what a deck did, as the methods of a paper would.
void describe_methods(const deck::Node& deck, driver::Methods& methods);

}  // namespace roil::mdsim
