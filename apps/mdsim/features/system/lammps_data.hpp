#pragma once

#include "roil/mdsim/system/system.hpp"

// What a deck says in the place of a LAMMPS input script. Each function throws InputError.
namespace roil::mdsim {

/// Reads the deck's data file, and completes `options` with what the deck and the file say.
TopologyFile read_data_file(const deck::Deck& deck, ReadOptions& options);

/// Joins the file's terms with the deck's potentials, once `system` has both. Refuses a deck that
/// leaves out what the file can't tell.
void complete_data_system(const deck::Deck& deck, System& system);

}  // namespace roil::mdsim
