#pragma once

// The atom selection language.

#include <string_view>
#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// The atoms that a selection such as "protein and not element H" matches, in ascending order;
/// there may be none. docs/mdsim/systems.md describes the language. Throws InputError with a
/// message that starts with the column in `text`, as in "column 5 of 'not watr': unknown word ...".
std::vector<int> select_atoms(const Topology& topology, std::string_view text);

}  // namespace roil
