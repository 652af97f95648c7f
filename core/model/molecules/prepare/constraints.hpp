#pragma once

// Chooses the distances that are held fixed, and sorts them into waters, stars and networks.

#include "roil/model/molecules/topology.hpp"

namespace roil {

enum class Constraints {
  none,
  water,      ///< Rigid water.
  h_bonds,    ///< Rigid water, and every other bond to hydrogen.
  stated,     ///< Just `Topology::fixed_distances`.
  all_bonds,  ///< Rigid water, and every other chemical bond.
};

/// Fills `topology.constraints` and `coupled_constraints`, and removes the bonds and angles that
/// become constant. Call it once, after any hydrogen mass repartitioning. Whatever the choice, a
/// file's fixed distance stays constrained if no bond or angle could take its place. Throws
/// InputError, naming the atoms, for a distance that can't be held.
void constrain(Topology& topology, Constraints which);

}  // namespace roil
