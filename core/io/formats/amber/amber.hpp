#pragma once

// Amber's topologies (prmtop) and restarts. The readers throw InputError, with a message that
// starts with the file and, for text, the line.

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "roil/io/formats/common/file_contents.hpp"

namespace roil::amber {

/// Reads a parameter-topology file. A term that Roil doesn't compute is refused by name. Nothing is
/// constrained yet, and only virtual sites have no mass.
Topology read_prmtop(const std::filesystem::path& path);

/// Like `read_prmtop`, and also tells the family of the force field.
TopologyFile read_system(const std::filesystem::path& path);

/// Reads an inpcrd, rst7 or NetCDF restart, which must hold `atom_count` atoms. The box is reduced.
/// Positions are as in the file, so molecules may be split across the box.
Frame read_coordinates(const std::filesystem::path& path, std::size_t atom_count);

/// The text of an rst7 file.
std::string restart_text(const Frame& frame);

/// Whether the bytes start with the signature of a classic NetCDF format, or of NetCDF-4.
bool is_netcdf(std::string_view bytes);

/// Whether the text is a prmtop from before Amber 7, which has no %FLAG lines.
bool is_amber_6_prmtop(std::string_view text);

}  // namespace roil::amber
