#pragma once

// GROMACS's topologies (.top) and coordinates (.gro).

#include <filesystem>
#include <string>

#include "roil/io/formats/common/file_contents.hpp"
#include "roil/io/formats/common/read_options.hpp"

namespace roil::gromacs {

/// Reads a topology with all its includes.
TopologyFile read_top(const std::filesystem::path& path, const ReadOptions& options);

CoordinateFile read_gro(const std::filesystem::path& path);
std::string gro_text(const Topology& topology, const Frame& frame);

/// Adds the groups of an index file to `topology.groups`.
void read_ndx(const std::filesystem::path& path, Topology& topology);

/// The atoms of all copies of a [ moleculetype ], which are none if the system lacks it.
std::vector<int> atoms_of_molecule_type(const std::filesystem::path& path,
                                        const ReadOptions& options, const std::string& name);

}  // namespace roil::gromacs
