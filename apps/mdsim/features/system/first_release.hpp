#pragma once

#include "roil/driver/program.hpp"
#include "roil/mdsim/system/system.hpp"

// A run that release 0.1 began keeps that release's defaults. `first` is its deck as that release
// stored it, so a stage that was added later gets today's.
namespace roil::mdsim {

/// See `Program::keep_first_defaults`.
void keep_first_defaults(deck::Node& document, const deck::Node& first);

/// A topology's position restraints acted in every stage that didn't release them.
void keep_first_restraints(deck::Deck& deck, const System& system, const deck::Node& first);

}  // namespace roil::mdsim
