#pragma once

// The part of a shape's surface that lies within the domain, in lattice coordinates.

#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// Triangles with outward normals and edges of at most two cells. In a flat grid they make a band
/// from z = 0 to 1. Points may lie beyond a periodic face.
Mesh clipped_surface(const Grid& grid, const Shape& shape);

/// The area of the projection along `direction`, which has any length. In a flat grid it is a
/// width.
double frontal_area(const Grid& grid, const Shape& shape, Vec3d direction);

}  // namespace roil::fluid
