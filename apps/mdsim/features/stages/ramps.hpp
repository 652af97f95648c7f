#pragma once

#include "roil/mdsim/setup/setup.hpp"

namespace roil::mdsim {

/// A ramp's slope follows from its stage's length, so a new length would make it jump. Throws
/// InputError if the checkpoint lies inside such a stage, and was written with another length.
void refuse_stretched_ramp(const Setup& setup, const Archive& checkpoint);

}  // namespace roil::mdsim
