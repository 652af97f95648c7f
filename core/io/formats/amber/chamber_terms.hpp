#pragma once

// The terms that CHAMBER added to the prmtop for CHARMM's force fields.

#include "roil/io/formats/amber/prmtop_file.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::amber {

/// Reads the CMAP terms of a CHAMBER file, or those of ff19SB, whose sections differ only in name.
void read_cmaps(const PrmtopFile& file, Topology& topology);

/// Reads the Urey-Bradley terms and the harmonic impropers.
void read_charmm_terms(const PrmtopFile& file, Topology& topology);

}  // namespace roil::amber
