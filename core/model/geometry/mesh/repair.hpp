#pragma once

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// What was wrong with a mesh.
struct Repairs {
  int doubled_triangles = 0, flipped_triangles = 0, closed_holes = 0;
  /// Of cracks, sheets and large holes, which stay.
  int open_edges = 0;
};

/// Joins points that coincide, drops doubled triangles, turns all to face outwards, and closes
/// cracks and small holes. Its unit of length doesn't matter.
Repairs mend(Mesh& mesh);

}  // namespace roil::fluid
