#pragma once

#include "roil/io/formats/lammps/data_file.hpp"
#include "roil/io/formats/lammps/potentials/potentials.hpp"

namespace roil::lammps {

/// The units of a potential file: those of the "UNITS:" tag on its first line, or else `usual`.
Scales tagged_scales(const TextFile& file, const UnitSystem& usual);

/// Those of a many-body file: by its tag, or else by the deck. Fails where both leave them open.
Scales manybody_scales(const TextFile& file, const PotentialUnits& units);

}  // namespace roil::lammps
