#pragma once

#include <filesystem>

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// Has the stages' PLUMED inputs write their files below `output_folder`.
void set_plumed_folder(const Setup& setup, const std::filesystem::path& output_folder);

}  // namespace roil::mdsim
