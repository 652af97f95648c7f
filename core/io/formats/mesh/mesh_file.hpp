#pragma once

#include <filesystem>

#include "roil/model/geometry/mesh/repair.hpp"

namespace roil {

struct MeshFile {
  /// Mended, in the file's own unit, and with at least one triangle.
  fluid::Mesh mesh;
  fluid::MeshDefects defects;
};

/// Reads an STL, OBJ or PLY file, gzipped or not. Throws InputError with the file's name and the
/// cause, which may be that this build has no VTK.
MeshFile read_mesh(const std::filesystem::path& path);

}  // namespace roil
