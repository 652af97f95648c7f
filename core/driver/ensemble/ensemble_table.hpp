#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "roil/driver/ensemble/members.hpp"

namespace roil::driver {

/// A CSV table with a row for each member: its settings, how it ended, and its last stage's
/// averages. `outcomes` has each member's status after this command.
std::string ensemble_table(const std::filesystem::path& folder, const Members& members,
                           const std::vector<std::string>& outcomes);

}  // namespace roil::driver
