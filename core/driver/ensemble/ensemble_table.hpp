#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "roil/driver/ensemble/members.hpp"

namespace roil::driver {

/// CSV with a row for each member: its settings, how it ended, and its last stage's averages.
/// `outcomes` has each one's `status`, as far as this command has brought it.
std::string ensemble_table(const std::filesystem::path& folder, const Members& members,
                           const std::vector<std::string>& outcomes);

}  // namespace roil::driver
