#pragma once

// OpenMM's System and State, as its XmlSerializer writes them.

#include <filesystem>
#include <string>

#include "roil/io/formats/common/file_contents.hpp"

namespace roil::openmm {

TopologyFile read_system(const std::filesystem::path& path);

CoordinateFile read_state(const std::filesystem::path& path);
std::string state_text(const Frame& frame);

}  // namespace roil::openmm
