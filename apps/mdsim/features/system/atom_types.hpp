#pragma once

// `system.elements` and `system.types`: the atoms of systems that bring no force field, which are
// generated ones, LAMMPS data files and XYZ files. Each function throws InputError.

#include <vector>

#include "roil/io/deck/deck.hpp"
#include "roil/mdsim/setup/inputs.hpp"

namespace roil::mdsim {

/// For a generated system: one atom of each of `system.types`, or else of `system.elements`.
std::vector<Atom> read_atom_types(const deck::Deck& deck);

/// Gives such a system what the deck says of its types: charges, then the many-body potential,
/// which may change the masses, and then the pair potentials.
void add_potentials(const deck::Deck& deck, Inputs& inputs);

/// Makes `topology` that of a system which the record `source` generates, and adds its potentials.
void set_generated_topology(const deck::Deck& deck, const deck::Value& source, Topology topology,
                            Inputs& inputs);

/// `density`, of atoms or of mass.
deck::Key density_key();
/// The volume that the system's atoms fill at that density.
double volume_at_density(const deck::Value& density, const MolecularSystem& system);

}  // namespace roil::mdsim
