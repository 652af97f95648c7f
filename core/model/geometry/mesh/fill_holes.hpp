#pragma once

// Hole filling: triangulating the small boundary loops of a mesh.

#include <vector>

#include "roil/model/geometry/mesh/edge_table.hpp"

namespace roil::fluid {

/// Adds a patch of triangles over each loop of `boundary` whose area is small beside that of the
/// surface around it, and returns the number of holes filled. `component_areas` has, for each
/// triangle, the area of its connected component.
int fill_holes(Mesh& mesh, const std::vector<HalfEdge>& boundary,
               const std::vector<double>& component_areas);

}  // namespace roil::fluid
