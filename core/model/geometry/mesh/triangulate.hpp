#pragma once

// Tessellation of a shape into a soup of triangles, and the way from a soup to an indexed mesh.

#include <vector>

#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {

/// The shape's surface, with outward normals. A sphere or a cylinder has `segments` around its
/// axis, and a cylinder's rings are about `spacing` apart.
std::vector<Corners> triangulate(const Shape& shape, int segments, double spacing);

/// An indexed mesh of `triangles`, with coincident corners welded.
Mesh to_indexed_mesh(const std::vector<Corners>& triangles);

}  // namespace roil::fluid
