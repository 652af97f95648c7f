#pragma once

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Adds `copies` of the atoms, residues and terms of `part`, which has the same atom types and the
/// same CMAP grids as `whole`. Groups of the same name are joined.
void append_copies(Topology& whole, const Topology& part, int copies);

/// What every reader leaves to the end. Sorts connections and exclusions, sums scaled pairs of the
/// same atoms, connects virtual sites to their first parents alone, and takes the spring between a
/// water's hydrogens out of the connections.
void tidy(Topology& topology);

}  // namespace roil
