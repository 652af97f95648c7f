#pragma once

#include <string>

#include "roil/io/deck_key.hpp"

// The keys of systems that bring no force field: generated ones, data files and XYZ files.
namespace roil::mdsim {

/// Three whole numbers, one for each axis.
deck::Key counts(const std::string& name, const std::string& help);

deck::Key lattice_key();
deck::Key chains_key();
deck::Key types_key();
deck::Key lammps_key();
deck::Key velocity_unit_key();
deck::Key manybody_key();
deck::Key bond_key();
deck::Key special_bonds_key();

}  // namespace roil::mdsim
