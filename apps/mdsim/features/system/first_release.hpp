#pragma once

// A run that release 0.1 began keeps that release's defaults when it resumes. A stage that was
// added later gets today's.

#include "roil/io/deck/node.hpp"

namespace roil::mdsim {

/// Writes into `document` the defaults that have changed since release 0.1 stored the deck `first`.
void keep_first_defaults(deck::Node& document, const deck::Node& first);

}  // namespace roil::mdsim
