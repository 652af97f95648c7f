#pragma once

// The networks' part in starting a stage, on the host.

#include <vector>

#include "roil/md/system/system.hpp"

namespace roil::md {

/// Moves the atoms of each network to nearby positions at which its lengths hold. Throws
/// InstabilityError if it finds none.
void constrain_networks(const System& system, Frame& frame);

/// Removes the components that would change a length in a network.
void project_network_velocities(const System& system, const Frame& frame,
                                std::vector<Vec3d>& velocities);

}  // namespace roil::md
