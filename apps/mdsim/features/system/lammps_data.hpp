#pragma once

// `system.lammps`. A LAMMPS data file leaves much to the input script, and the deck says that in
// the script's place. Both functions throw InputError.

#include "roil/io/deck/deck.hpp"
#include "roil/mdsim/setup/inputs.hpp"

namespace roil::mdsim {

deck::Key lammps_key();

/// Reads the deck's data file, and completes `options` with what the deck and the file say.
TopologyFile read_lammps_data(const deck::Deck& deck, ReadOptions& options);

/// Joins the file's terms with the deck's potentials, once the system has both. Refuses a deck that
/// leaves out what the file can't tell.
void complete_lammps_system(const deck::Deck& deck, Inputs& inputs);

}  // namespace roil::mdsim
