#pragma once

// Reads the state of runs from their output folders, also while they are running.

#include <filesystem>
#include <vector>

#include "roil/driver/json_file.hpp"

namespace roil::driver {

/// The folder itself, or those of an ensemble's members. Throws InputError if it is neither.
std::vector<std::filesystem::path> runs_in(const std::filesystem::path& folder);

/// A run's `status`, and what is known of its `progress`, `step` and `speed`.
Json describe_run(const std::filesystem::path& folder);

}  // namespace roil::driver
