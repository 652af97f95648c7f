#pragma once

// Parameters that identify a force field. Unlike its name, they survive a file's conversion to
// another format.

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// CHARMM gives polar hydrogens, those of its water too, Rmin/2 = 0.2245 Å and 0.046 kcal/mol.
bool has_charmm_hydrogen(const Topology& topology);

/// Martini's beads weigh 72, 54, 45 or 36 amu, and those of its polarisable water 24.
bool is_martini_mass(double mass);

}  // namespace roil
