#pragma once

// The keys of the `alchemy` section, and the reading of its parts.

#include <vector>

#include "roil/io/deck/deck.hpp"
#include "roil/model/molecules/alchemy/decoupling.hpp"

namespace roil::mdsim {

deck::Key alchemy_key();

// Each takes the record of its name, or else the whole section.

Decoupling read_decoupling(const deck::Value& alchemy, const Topology& topology);
SoftCore read_soft_core(const deck::Value& keys);
/// The targets that the deck leaves out are measured in `frame`.
BoreschRestraints read_boresch(const deck::Value& keys, const Topology& topology,
                               const Frame& frame);
/// Empty if the deck has no lists.
std::vector<Lambdas> read_listed_states(const deck::Value& keys);

}  // namespace roil::mdsim
