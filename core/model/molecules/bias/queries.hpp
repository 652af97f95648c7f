#pragma once

#include "roil/model/molecules/settings.hpp"

namespace roil::md {

/// Whether a collective restraint or a bias of the stage may act on where a group is in space, so
/// that its forces don't add up to zero.
bool is_tethered(const Stage& stage);

}  // namespace roil::md
