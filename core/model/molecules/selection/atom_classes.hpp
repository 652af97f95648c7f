#pragma once

// The classes of atoms that selections can name. Each function returns one flag per atom. Polymers
// are recognised by their backbone atoms and not by residue names, so modified residues count, and
// free ligands don't.

#include <vector>

#include "roil/model/molecules/topology.hpp"

namespace roil {

/// Residues with the atoms N, CA and C, and caps such as ACE and NME, if they are bonded to another
/// residue.
std::vector<bool> protein_atoms(const Topology& topology);

/// Residues with a sugar's C3', C4' and C5', if they are bonded to another residue.
std::vector<bool> nucleic_atoms(const Topology& topology);

/// Charged atoms without bonds.
std::vector<bool> ion_atoms(const Topology& topology);

}  // namespace roil
