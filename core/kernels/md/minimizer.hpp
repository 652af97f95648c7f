#pragma once

// Energy minimisation on a Context. The steps are FIRE's, and stay on the device. This adds the
// goals that a stage leaves open, which it measures so that they suit any material in any units.

#include <cstdint>

#include "roil/md/context.hpp"

namespace roil::md {

/// Takes up to `steps` steps of the Minimization that the context has begun, and returns how many
/// it took. An open goal leaves the atoms within about 1e-5 of their diameter from the minimum, and
/// the box within a strain of 1e-6, or as near as the precision can tell.
std::int64_t minimize(Context& context, std::int64_t steps);

/// The `max_force` that an open goal would have in the present state, whatever the stage gives.
double suitable_max_force(Context& context);

}  // namespace roil::md
