#pragma once

#include "roil/device/ranks/communicator.hpp"
#include "roil/flow/lbm/boundaries/pressure_controller.hpp"
#include "roil/flow/lbm/links/link_table.hpp"

namespace roil::lbm {

/// What the controller acts on, in the units of the domain's grid.
struct ControlledLinks {
  /// The sum of the weights of the links that return lost mass.
  double weights = 0;
  /// The absorbing outlets' area, and the domain's shortest length across any of them.
  double area = 0, length = max_cells_per_axis;

  /// Adds the links of one block. All ranks call this together.
  void add(const Settings& settings, Stencil stencil, const LinkTable& table,
           const Communicator& ranks);
};

/// The controller's mode and constants, for the whole flow.
PressureController tune_pressure_controller(const Settings& settings, const ControlledLinks& links);

}  // namespace roil::lbm
