#pragma once

#include "roil/io/formats/amber/prmtop_file.hpp"
#include "roil/model/molecules/topology.hpp"

// What later force fields added to the prmtop.
namespace roil::amber {

/// The maps of ff19SB, or those of a CHAMBER file.
void read_cmaps(const PrmtopFile& file, Topology& topology);

/// A CHAMBER file's Urey-Bradley terms and impropers.
void read_charmm_terms(const PrmtopFile& file, Topology& topology);

/// Makes virtual sites of the massless atoms, which must belong to water of four or five points.
/// The file states their distances from the oxygen as bonds.
void read_extra_points(const PrmtopFile& file, Topology& topology);

}  // namespace roil::amber
