#pragma once

#include <vector>

#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {

/// Triangles that face outwards, with `segments` of them around a sphere or a cylinder. A cylinder
/// also has rings about `spacing` apart.
std::vector<Corners> triangulate(const Shape& shape, int segments, double spacing);

/// The mesh of those triangles, with their points joined.
Mesh join_triangles(const std::vector<Corners>& triangles);

}  // namespace roil::fluid
