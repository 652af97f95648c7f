#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "roil/io/formats/system_files.hpp"

namespace roil::amber {

// The readers throw InputError, with a message that starts with the file and, in text, the line.

/// Reads a parameter-topology file. A term that Roil doesn't compute is refused by name. Nothing is
/// constrained yet, and only virtual sites have no mass.
Topology read_prmtop(const std::filesystem::path& path);

/// Likewise, with the family of its force field.
TopologyFile read_system(const std::filesystem::path& path);

/// Reads an inpcrd, rst7 or NetCDF restart, which must hold `atom_count` atoms. The box is reduced.
/// Positions are as in the file, so molecules may be split across the box.
Frame read_coordinates(const std::filesystem::path& path, std::size_t atom_count);

/// A text restart.
std::string restart_text(const Frame& frame);

}  // namespace roil::amber
