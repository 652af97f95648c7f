#pragma once

#include "roil/driver/simulation.hpp"

namespace roil::driver {

/// Throws InputError if an output that needs it would not get evenly spaced records, from the start
/// of the run or from `checkpoint` on.
void require_even_spacing(const Simulation& simulation, const UnitSystem& units,
                          const Archive* checkpoint);

}  // namespace roil::driver
