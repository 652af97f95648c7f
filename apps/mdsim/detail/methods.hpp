#pragma once

#include "roil/driver/detail/report/methods.hpp"
#include "roil/io/detail/deck/node.hpp"

namespace roil::mdsim {

/// Tells what a deck did, as the methods of a paper would.
void describe_methods(const deck::Node& deck, driver::Methods& methods);

}  // namespace roil::mdsim
