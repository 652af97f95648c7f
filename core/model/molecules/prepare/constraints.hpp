#pragma once

// Chooses the distances that are held fixed, and groups them for SETTLE and SHAKE.

#include "roil/model/molecules/topology.hpp"

namespace roil {

enum class Constraints {
  none,
  water,    ///< Rigid water.
  h_bonds,  ///< Rigid water, and every other bond to hydrogen.
  stated,   ///< Just `Topology::fixed_distances`.
};

/// Fills `topology.constraints`, and removes the bonds and water angles that become constant. Call
/// it once, before or after hydrogen mass repartitioning. Whatever the choice, a file's fixed
/// distance stays constrained if no bond or angle could take its place. Throws InputError, naming
/// the atoms, for distances that form neither a water nor a star of up to four hydrogens.
void constrain(Topology& topology, Constraints which);

}  // namespace roil
