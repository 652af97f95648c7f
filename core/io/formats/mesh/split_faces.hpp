#pragma once

// From the polygons of a file to triangles.

#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/model/geometry/shapes.hpp"

namespace roil::mesh_files {

/// Splits each face into triangles, and drops any with fewer than three corners. All corners must
/// name points that exist. A face may be concave. Only VTK splits a face of more than three
/// corners, so a build without VTK throws InputError for one.
fluid::Mesh split_faces(PolygonMesh polygons);

}  // namespace roil::mesh_files
