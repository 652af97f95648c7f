#pragma once

// The part of a shape's surface that is in the domain. All is in lattice coordinates.

#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// Triangles that face outwards, with edges of at most two cells. In a flat grid they make a band
/// from z = 0 to 1. Points may lie beyond a periodic face.
Mesh surface(const Grid& grid, const Shape& shape);

/// The area of the shadow along `direction`, which has any length. In a flat grid it is a width.
double frontal_area(const Grid& grid, const Shape& shape, Vec3d direction);

}  // namespace roil::fluid
