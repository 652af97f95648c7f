#pragma once

// Reads the sections Bonds, Angles, Dihedrals and Impropers of a data file.

#include <vector>

#include "roil/io/formats/common/lammps_options.hpp"
#include "roil/io/formats/lammps/bonded_styles.hpp"
#include "roil/io/formats/lammps/data_atoms.hpp"

namespace roil::lammps {

/// Adds the bonded terms and the connections. Returns the 1-4 pairs of CHARMM dihedrals.
std::vector<WeightedPair> read_bonded_terms(const DataFile& file, const DataAtoms& atoms,
                                            const LammpsOptions& options, Topology& topology);

}  // namespace roil::lammps
