#pragma once

// Tells whether two sets of defines make the same molecules and force field of a topology.

#include <filesystem>
#include <string>

#include "roil/io/formats/common/read_options.hpp"

namespace roil::gromacs {

/// The preprocessed topology, without its position and dihedral restraints. Throws InputError.
std::string text_without_restraints(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace roil::gromacs
