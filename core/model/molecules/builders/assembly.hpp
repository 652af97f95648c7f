#pragma once

// Steps that the readers of topology files share.

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Adds `copies` of the atoms, residues and terms of `part`, which has the same atom types and the
/// same CMAP grids as `whole`. Groups of the same name are joined.
void append_copies(Topology& whole, const Topology& part, int copies);

/// Every reader calls this last. It sorts connections and exclusions, merges scaled pairs of the
/// same atoms, connects each virtual site to its first parent only, and removes the H-H bond of a
/// water from the connections.
void finalize_topology(Topology& topology);

}  // namespace roil
