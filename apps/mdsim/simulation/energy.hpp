#pragma once

#include "roil/driver/program.hpp"

namespace roil::mdsim {

/// `energy`: one evaluation of the coordinates as they were read.
driver::Command energy_command();

}  // namespace roil::mdsim
