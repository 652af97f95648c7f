#pragma once

// Forces as a user would write them, from the public header alone.

#include "roil/model/molecules/settings.hpp"

namespace roil::testing {

/// Springs with a rest length of 0.1 between atoms 0 and 1, 2 and 3, and so on. Its term is
/// "springs", and its parameter "spring_k".
md::ForceFactory springs(double k);

/// The same force, computed on the host. It saves the number of steps that it was told of, as
/// "steps".
md::ForceFactory springs_on_host(double k);

/// Keeps atom 0 from falling back along x: E = k/2 (farthest - x)^2 below the farthest x that the
/// atom has reached. It saves that x and the number of steps that it has seen, as "state".
md::ForceFactory ratchet(double k);

}  // namespace roil::testing
