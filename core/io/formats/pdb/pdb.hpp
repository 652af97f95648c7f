#pragma once

// PDB and mmCIF files, as sources of coordinates and as final structures.

#include <filesystem>
#include <string>

#include "roil/io/formats/common/file_contents.hpp"

namespace roil::pdb {

/// Both read the first model. Of a residue's alternative locations, they take the first.
CoordinateFile read_pdb(const std::filesystem::path& path);
CoordinateFile read_mmcif(const std::filesystem::path& path);

/// `scale` takes a length from the model's units to the file's.
std::string pdb_text(const Topology& topology, const Frame& frame, double scale);
std::string mmcif_text(const Topology& topology, const Frame& frame, double scale);

/// The residue numbers of a PDB file have four digits, and then wrap around.
inline constexpr int residue_number_period = 10'000;

}  // namespace roil::pdb
