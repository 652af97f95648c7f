#pragma once

// The command `energy`: one evaluation of the coordinates as they were read.

#include "roil/driver/program.hpp"
#include "roil/mdsim/setup/feature.hpp"

namespace roil::mdsim {

/// `features` outlives the result.
driver::Command energy_command(const Features& features);

}  // namespace roil::mdsim
