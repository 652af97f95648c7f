#pragma once

// Reading a surface mesh from a file.

#include <filesystem>

#include "roil/model/geometry/mesh/repair.hpp"

namespace roil {

struct MeshFile {
  /// It is repaired, is in the file's own unit, and has at least one triangle.
  fluid::Mesh mesh;
  fluid::MeshDefects defects;
};

/// Reads an STL, OBJ or PLY file, which may be gzipped. The name's extension gives the format.
/// Throws InputError with the file's name and the cause.
MeshFile read_mesh(const std::filesystem::path& path);

}  // namespace roil
