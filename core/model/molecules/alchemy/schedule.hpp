#pragma once

// Chooses the states where a deck leaves them open.

#include <optional>
#include <vector>

#include "roil/model/molecules/alchemy/alchemy.hpp"

namespace roil {

/// States from A to B, `count` of them if that is given. Throws InputError if there is no safe way.
std::vector<Lambdas> choose_states(const Alchemy& alchemy, const Topology& topology,
                                   std::optional<int> count);

}  // namespace roil
