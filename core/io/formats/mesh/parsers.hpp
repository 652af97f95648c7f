#pragma once

// The parsers of STL, OBJ and PLY. They are Roil's own because VTK's readers take a truncated file
// for a whole one or crash on it, and refuse much that real programs write. Each takes the bytes of
// a file, and throws an InputError that gives the cause but not the file's name.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "roil/model/vec3.hpp"

namespace roil::mesh_files {

/// The points and faces of a file. Nothing has yet checked that the points are finite, or that the
/// faces refer only to points that exist.
struct PolygonMesh {
  /// Coordinates are rounded to floats in every format, as a binary STL file has them.
  std::vector<Vec3d> points;
  /// The indices into `points` of all faces' corners. Face f has those from `face_ends[f - 1]` up
  /// to `face_ends[f]`.
  std::vector<std::int64_t> corners;
  std::vector<std::size_t> face_ends;

  void end_face() { face_ends.push_back(corners.size()); }
};

/// Whether an STL file is binary. The word "solid" can't tell, since binary files start with it
/// too.
bool is_binary_stl(std::string_view bytes);

PolygonMesh parse_binary_stl(std::string_view bytes);
PolygonMesh parse_ply(std::string_view bytes);

/// These two take a text that has been through `decode_text`.
PolygonMesh parse_text_stl(std::string text);
PolygonMesh parse_obj(std::string text);

}  // namespace roil::mesh_files
