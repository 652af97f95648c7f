#pragma once

#include <map>
#include <span>

#include "roil/io/formats/gromacs/force_field.hpp"

namespace roil::gromacs {

/// For lines of [ dihedrals ], the columns that hold the first to the fourth atom.
using AtomOrders = std::map<const Record*, std::array<int, 4>>;

/// The order that `grompp` gives an improper's atoms to match Amber's LEaP, where the force field
/// defines _FF_AMBER_LEAP_ATOM_REORDERING. It changes the improper's angle, and it depends on all
/// earlier impropers, also on those of molecules that the system doesn't use.
AtomOrders find_leap_orders(std::span<const Block> blocks, const Parameters& parameters);

}  // namespace roil::gromacs
