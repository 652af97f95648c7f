#pragma once

#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/lbm/boundaries/pressure_controller.hpp"
#include "roil/flow/lbm/links/link_table.hpp"

namespace roil::lbm {

/// The controller's mode and constants for this boundary. All ranks call this together.
PressureController tune_pressure_controller(const Settings& settings, Stencil stencil,
                                            const LinkTable& table, const Communicator& ranks);

}  // namespace roil::lbm
