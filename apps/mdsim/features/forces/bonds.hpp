#pragma once

// `forces.bond` and `forces.bending`, the bonded terms of generated chains, and
// `forces.special_bonds`, the weights of nonbonded terms between bonded atoms.

#include "roil/io/deck/deck.hpp"
#include "roil/model/molecules/exclusions.hpp"
#include "roil/model/molecules/prepare/system.hpp"

namespace roil::mdsim {

/// Puts the deck's bond on each connection, and its bending on each two in a row. Throws InputError
/// if there are connections and the deck has no bond.
void add_chain_bonds(const deck::Deck& deck, Topology& topology);

/// The deck's `special_bonds`, or else `by_default`.
SpecialBonds read_special_bonds(const deck::Deck& deck, const SpecialBonds& by_default);

/// Throws InputError for a weight between 0 and 1, unless the system's pair terms are those of the
/// Lennard-Jones table. No others can be scaled.
void check_special_bonds(const deck::Deck& deck, const MolecularSystem& system);

}  // namespace roil::mdsim
