#pragma once

// Hydrogen mass repartitioning, which slows the fastest motions and so allows steps of 4 fs.

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Gives each hydrogen `mass` and takes the difference from the heavy atom that it is bonded to, so
/// each molecule keeps its mass. Water is left alone. Throws InputError if a heavy atom would end
/// up lighter than an ordinary hydrogen.
void repartition_hydrogen_mass(Topology& topology, double mass);

}  // namespace roil
