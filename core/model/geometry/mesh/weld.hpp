#pragma once

// Merging the points of a mesh that coincide, or nearly so.

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// Merges points that agree to about a millionth of the mesh's size. Drops the triangles that
/// become degenerate, and the points that no triangle uses.
void weld_vertices(Mesh& mesh);

/// Merges boundary points across a crack, if they are nearer than a twentieth of their shortest
/// edge and a thousandth of the mesh's size.
void stitch_cracks(Mesh& mesh);

}  // namespace roil::fluid
