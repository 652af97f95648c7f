#pragma once

// Reads and writes LAMMPS data files.

#include <filesystem>
#include <memory>
#include <string>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/read_options.hpp"
#include "roil/io/formats/lammps/data_source.hpp"

namespace roil::lammps {

struct DataSystem {
  TopologyFile file;
  std::shared_ptr<const DataSource> source;  ///< For `LammpsOptions::source`.
};

/// Reads a data file, and keeps what is needed to write it again.
DataSystem read_data_system(const std::filesystem::path& path, const ReadOptions& options);
TopologyFile read_data(const std::filesystem::path& path, const ReadOptions& options);

/// Reads only the box, the positions and the velocities.
CoordinateFile read_data_coordinates(const std::filesystem::path& path, const ReadOptions& options);

std::string data_text(const Topology& topology, const Frame& frame, const ReadOptions& options);

}  // namespace roil::lammps
