#pragma once

#include "roil/mdsim/system/system.hpp"

// Keys that have no meaning for the deck's system.
namespace roil::mdsim {

/// Throws InputError for those that the user gave.
void refuse_idle_keys(const deck::Deck& deck);

/// Takes the defaults of the others out of the deck.
void withdraw_idle_defaults(deck::Deck& deck, const System& system);

}  // namespace roil::mdsim
