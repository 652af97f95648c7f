#pragma once

// The reordering of impropers that GROMACS's ports of recent Amber force fields ask for.

#include <array>
#include <map>
#include <span>

#include "roil/io/formats/gromacs/force_field.hpp"
#include "roil/io/text/records.hpp"

namespace roil::gromacs {

/// For lines of [ dihedrals ], the columns that hold the first to the fourth atom.
using AtomOrders = std::map<const Record*, std::array<int, 4>>;

/// Where the force field defines _FF_AMBER_LEAP_ATOM_REORDERING, `grompp` reorders an improper's
/// atoms to match Amber's LEaP, which changes its angle. The order depends on all earlier
/// impropers, even those of molecules that the system doesn't use, so it is found for the whole
/// file at once.
AtomOrders find_leap_orders(std::span<const Section> sections, const ForceField& force_field);

}  // namespace roil::gromacs
