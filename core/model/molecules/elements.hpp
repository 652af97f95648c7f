#pragma once

// Chemical elements: the periodic table, and guessing elements for files that state none.

#include <string_view>

#include "roil/model/molecules/topology.hpp"

namespace roil {

namespace element {
inline constexpr int none = 0, hydrogen = 1, carbon = 6, oxygen = 8;
inline constexpr int last = 103;
}  // namespace element

/// The symbol of an element, such as "H" for 1. `element::none` gives "X".
std::string_view element_symbol(int atomic_number);

/// The atomic number of a symbol in any letter case, or `element::none`.
int element_from_symbol(std::string_view symbol);

/// The standard atomic weight, in amu.
double element_mass(int atomic_number);

/// Gives an element to each atom that has none, judging by its name, its mass and its bonds. Masses
/// may be repartitioned. An atom that fits no element, such as a coarse-grained bead, gets none.
/// Call it once the bonds are there, since their lengths tell hydrogens from light beads.
void guess_elements(Topology& topology);

}  // namespace roil
