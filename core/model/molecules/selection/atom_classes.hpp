#pragma once

#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

// Each function says, for each atom, whether it belongs to a class. Polymers are told by their
// backbone atoms and not by residue names, so modified residues count, and free ligands don't.

/// Residues with atoms N, CA and C, and the usual caps, where bonded to another residue.
std::vector<bool> protein_atoms(const Topology& topology);

/// Residues with a sugar's C3', C4' and C5', where bonded to another residue.
std::vector<bool> nucleic_atoms(const Topology& topology);

/// Charged atoms without bonds.
std::vector<bool> ion_atoms(const Topology& topology);

}  // namespace roil
