#pragma once

#include <vector>

#include "roil/model/geometry/mesh/edge_table.hpp"

namespace roil::fluid {

/// Adds triangles over each loop of `open` sides that is small beside the surface around it, and
/// returns how many it closed. `piece_areas` has, by triangle, the area of its connected piece.
int close_holes(Mesh& mesh, const std::vector<Side>& open, const std::vector<double>& piece_areas);

}  // namespace roil::fluid
