#pragma once

#include "roil/model/geometry/mesh/triangulate.hpp"

namespace roil::fluid {

/// A clean mesh, with `segments` triangles around a sphere or a cylinder.
inline Mesh mesh_of(const Shape& shape, int segments = 32) {
  return to_indexed_mesh(triangulate(shape, segments, 1e9));
}

/// The signed volume, which is positive if the triangles face outwards.
inline double volume_of(const Mesh& mesh) {
  double sum = 0;
  for (const Corners& c : triangulate(mesh, 0, 0)) sum += dot(c[0], area_vector(c)) / 3;
  return sum;
}

}  // namespace roil::fluid
