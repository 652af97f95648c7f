#pragma once

#include "roil/io/formats/lammps/potentials.hpp"
#include "roil/mdsim/system/system.hpp"

// Where a system comes from. Each throws InputError.
namespace roil::mdsim {

/// These three give the atoms, all their forces, and the frame as its source has it.
System read_files(const deck::Deck& deck, bool keeps_first_reading);
System build_lattice(const deck::Deck& deck);
System build_chains(const deck::Deck& deck);

/// Refuses more `system.types` or `system.elements` than the limit.
void require_few_types(const deck::Deck& deck);

/// Whether the deck asks for Coulomb forces, by `forces.electrostatics` or by a type's charge.
bool asks_for_electrostatics(const deck::Deck& deck);

/// What the deck says of the units of its `manybody` file, which it must have.
lammps::PotentialUnits read_potential_units(const deck::Deck& deck);

/// Gives `system` the deck's `manybody` and `pair`. An EAM file sets the masses that the deck
/// doesn't.
void add_potentials(const deck::Deck& deck, System& system);

/// The deck's `special_bonds`, or else `by_default`.
SpecialBonds read_special_bonds(const deck::Deck& deck, const SpecialBonds& by_default);

/// Refuses weights between 0 and 1 unless the pairs are those of the Lennard-Jones table.
void require_scalable_pairs(const deck::Deck& deck, const System& system);

}  // namespace roil::mdsim
