#pragma once

// The settings of each block of a refined flow, in the block's own lattice units. From one level to
// the next, cells and steps both halve, so velocities and pressures stay the same.

#include "roil/flow/lbm/setup/settings.hpp"

namespace roil::lbm {

/// For the block with this index among `whole.boxes()`. It points to `whole`, and lacks the coupled
/// links.
Settings block_settings(const Settings& whole, int index);

/// Takes over the whole flow's initial fields once more, since a program may have replaced them.
void inherit_initial_fields(Settings& block);

}  // namespace roil::lbm
