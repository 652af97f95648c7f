#pragma once

#include <vector>

#include "roil/flow/lbm/setup/settings.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::lbm {

/// What the outlets' absorbing layers add to the relaxation time: a profile over the slab's cells
/// along x, followed by those along y and z. A cell gets the sum of its three values. The result is
/// empty if all are zero.
std::vector<double> absorbing_layer_profiles(const Settings& settings, const fluid::Slab& slab);

}  // namespace roil::lbm
