#pragma once

#include "roil/driver/program.hpp"

namespace roil::driver {

/// The `report` command: writes the HTML page for the folder that `options` names.
Report report(const Program& program, const Options& options);

}  // namespace roil::driver
