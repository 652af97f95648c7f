#pragma once

// What the user is told about a flow's resolution and stability.

#include <optional>
#include <string>
#include <vector>

#include "roil/fluidsim/setup/setup.hpp"

namespace roil::fluidsim {

/// The cell size, the time step and the numbers that they lead to.
Report describe_lattice(const Setup& setup);
Report describe_bodies(const Setup& setup);

/// Throws InputError for settings with which no flow is stable.
void require_stable(const Setup& setup);

/// Throws InputError for settings under which the lattice's flow would be far from the deck's.
void require_incompressible(const Setup& setup);
/// Throws InstabilityError if the flow has outrun the default step. `speed` is in cells a step.
void require_foreseen_speed(const Setup& setup, double speed);

/// Why the results may not be trustworthy.
std::vector<std::string> find_warnings(const Setup& setup);

/// For a flow that has turned out faster than the deck let on. `speed` is in cells a step.
std::optional<std::string> warn_of_speed(const Setup& setup, double speed);

/// The step, the place and what to change.
std::string explain(const Setup& setup, const lbm::BlowUp& blow_up);

}  // namespace roil::fluidsim
