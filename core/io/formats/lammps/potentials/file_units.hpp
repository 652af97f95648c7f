#pragma once

// The units of a potential file.

#include "roil/io/formats/lammps/potentials/potentials.hpp"
#include "roil/io/formats/lammps/unit_scales.hpp"
#include "roil/io/text/records.hpp"

namespace roil::lammps {

/// The units that the "UNITS:" tag on the file's first line names, or else `fallback`.
UnitScales tagged_scales(const TextFile& file, const UnitSystem& fallback);

/// The units of a many-body file: by its tag, or else by the deck. Fails if neither settles them.
UnitScales manybody_scales(const TextFile& file, const PotentialUnits& units);

}  // namespace roil::lammps
