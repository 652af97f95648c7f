#pragma once

#include "roil/model/molecules/topology.hpp"

namespace roil {

enum class Constraints {
  none,
  water,    ///< Rigid water.
  h_bonds,  ///< Rigid water, and every other bond to hydrogen.
  stated,   ///< Just `Topology::fixed_distances`.
};

/// Fills `topology.constraints`, and takes the bonds and water angles that they fix out of the
/// energy. Throws InputError, naming the atoms, for bonds that form neither a water nor a star of
/// up to four hydrogens. Set hydrogen masses before or after; call this once. Whatever
/// the choice, a fixed distance stays where no bond or angle could take its place.
void constrain(Topology& topology, Constraints which);

}  // namespace roil
