#pragma once

#include "roil/driver/program.hpp"
#include "roil/mdsim/setup/feature.hpp"

namespace roil::mdsim {

/// `mdsim rerun DECK TRAJECTORY`: the log for given frames. `features` outlives the result.
driver::Command rerun_command(const Features& features);

}  // namespace roil::mdsim
