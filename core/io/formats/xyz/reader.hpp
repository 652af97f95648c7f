#pragma once

// Reads the first frame of a plain or extended XYZ file.

#include <filesystem>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/read_options.hpp"

namespace roil::xyz {

/// The frame as a system of unbonded atoms, whose species are its types.
TopologyFile read_system(const std::filesystem::path& path, const ReadOptions& options);

/// The frame as coordinates for another file's topology.
CoordinateFile read_frame(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace roil::xyz
