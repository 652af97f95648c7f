#pragma once

// A rough model of the lattice's domain as a duct with developed laminar flow, in lattice units.

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

struct DuctEstimate {
  /// The hydraulic resistance: the pressure drop over the flow rate.
  double resistance = 0;
  /// The rate at which friction would stop a flow that nothing drives.
  double damping_rate = 0;
  /// The smallest open cross-section.
  double min_area = 0;
};

/// For the duct that runs from `face` to the opposite face.
DuctEstimate estimate_duct(const Setup& setup, int face);

}  // namespace roil::fluidsim
