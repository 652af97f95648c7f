#pragma once

#include "roil/mdsim/system/system.hpp"

// Where a deck is silent, a file gets the settings of its own engine and force field. They take the
// place of the keys' defaults in the deck itself, so the resolved deck shows what is used.
namespace roil::mdsim {

/// Those that follow from `system.box` and from the topology's format, before it is read. Throws
/// InputError.
void take_engine_defaults(deck::Deck& deck);

/// Those that follow from its force field, with a note that names it.
void take_force_field_defaults(deck::Deck& deck, System& system);

}  // namespace roil::mdsim
