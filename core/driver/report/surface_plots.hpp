#pragma once

#include <vector>

#include "roil/driver/report/html.hpp"
#include "roil/driver/report/results.hpp"

namespace roil::driver {

/// Draws the files of a Profile that `is_surface`, from the last group of rows in each. A function
/// of one variable has a curve for each run, and one of two is the first run's map.
Html surface_plots(const Profile& profile, const std::vector<Results>& runs);

}  // namespace roil::driver
