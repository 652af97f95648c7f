#pragma once

// Mesh repair: from the triangles of a file to a surface with a clear inside.

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// The defects that `repair_mesh` has found.
struct MeshDefects {
  int duplicate_triangles = 0, flipped_triangles = 0, filled_holes = 0;
  /// The edges that are still open: those of wide cracks, sheets and large holes.
  int open_edges = 0;
};

/// Welds coincident points, stitches cracks, drops duplicate triangles, fills small holes and
/// orients all normals outwards. All tolerances are relative, so the unit of length doesn't matter.
MeshDefects repair_mesh(Mesh& mesh);

}  // namespace roil::fluid
