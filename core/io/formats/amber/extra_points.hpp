#pragma once

// Amber's extra points: the massless charges of four- and five-point water.

#include "roil/io/formats/amber/prmtop_file.hpp"
#include "roil/model/molecules/topology.hpp"

namespace roil::amber {

/// Makes virtual sites of the massless atoms, which must belong to water of four or five points.
/// The file states their distances from the oxygen as bonds.
void read_extra_points(const PrmtopFile& file, Topology& topology);

}  // namespace roil::amber
