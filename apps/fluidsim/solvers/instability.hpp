#pragma once

// Messages for a lattice flow that goes wrong while it runs. Speeds are in cells a step.

#include <optional>
#include <string>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// Throws InstabilityError if the flow is far faster than an automatic time step was chosen for.
void require_expected_speed(const Setup& setup, double speed);

/// A warning if the flow has become compressible, unless the deck was warned of that at the start.
std::optional<std::string> speed_warning(const Setup& setup, double speed);

/// Says at which step and place the flow blew up, and what to change.
std::string explain_blow_up(const Setup& setup, const lbm::BlowUp& blow_up);

}  // namespace roil::fluidsim
