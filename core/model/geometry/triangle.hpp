#pragma once

// Single triangles by their corners, and the areas and normals of a mesh.

#include <array>
#include <vector>

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// The three corners of a triangle.
using Corners = std::array<Vec3d, 3>;

inline Corners corners(const std::vector<Vec3d>& points, const Mesh::Triangle& triangle) {
  return {points[triangle[0]], points[triangle[1]], points[triangle[2]]};
}

/// The triangle's normal, scaled to its area.
inline Vec3d area_vector(const Corners& c) { return cross(c[1] - c[0], c[2] - c[0]) / 2; }

inline double surface_area(const Mesh& mesh) {
  double area = 0;
  for (const Mesh::Triangle& triangle : mesh.triangles)
    area += norm(area_vector(corners(mesh.points, triangle)));
  return area;
}

/// A unit normal at each point: the area-weighted mean of the normals of the triangles around it.
inline std::vector<Vec3d> vertex_normals(const Mesh& mesh) {
  std::vector<Vec3d> normals(mesh.points.size());
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3d weighted = cross(mesh.points[b] - mesh.points[a], mesh.points[c] - mesh.points[a]);
    for (const int corner : {a, b, c}) normals[corner] += weighted;
  }
  for (Vec3d& normal : normals) {
    if (norm(normal) > 0) normal = normal / norm(normal);
  }
  return normals;
}

}  // namespace roil::fluid
