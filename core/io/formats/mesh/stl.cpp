// STL: a list of triangles, each with its own three points. Normals are never read, since they are
// often zero or NaN.

#include <cstring>

#include <fmt/core.h>

#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/io/formats/mesh/tokens.hpp"
#include "roil/io/text/encoding.hpp"
#include "roil/model/errors.hpp"

namespace roil::mesh_files {
namespace {

// A binary file has a title and a 32-bit count. Each triangle then has a normal, three points and
// two bytes of attributes. All numbers are little-endian.
constexpr std::size_t stl_title_bytes = 80, stl_header_bytes = 84, stl_triangle_bytes = 50;

std::uint64_t announced_triangles(std::string_view bytes) {
  return bytes.size() < stl_header_bytes ? 0 : to_unsigned(bytes.substr(stl_title_bytes, 4), false);
}

void add_corner(PolygonMesh& mesh, Vec3<float> point) {
  mesh.corners.push_back(std::ssize(mesh.points));
  mesh.points.push_back(point.as<double>());
}

}  // namespace

bool is_binary_stl(std::string_view bytes) {
  if (bytes.size() == stl_header_bytes + announced_triangles(bytes) * stl_triangle_bytes)
    return true;
  // A binary file of another size still has a zero byte in its count or its first triangle.
  return !is_utf16(bytes) && bytes.find('\0') < stl_header_bytes + stl_triangle_bytes;
}

PolygonMesh parse_binary_stl(std::string_view bytes) {
  const bool has_header = bytes.size() >= stl_header_bytes;
  const std::uint64_t announced = announced_triangles(bytes);
  const std::size_t present =
      has_header ? (bytes.size() - stl_header_bytes) / stl_triangle_bytes : 0;
  if (!has_header || present < announced) {
    throw InputError(fmt::format(
        "the file is cut short, or is no STL file: it holds {} of the {} triangles that its "
        "header announces",
        present, announced));
  }
  // Programs that write as they go leave the count at zero.
  const std::size_t count = announced > 0 ? announced : present;
  PolygonMesh mesh;
  mesh.points.reserve(3 * count);
  mesh.corners.reserve(3 * count);
  for (std::size_t triangle = 0; triangle < count; ++triangle) {
    float vectors[4][3];
    std::memcpy(vectors, &bytes[stl_header_bytes + triangle * stl_triangle_bytes], sizeof(vectors));
    for (int k = 1; k <= 3; ++k) add_corner(mesh, {vectors[k][0], vectors[k][1], vectors[k][2]});
    mesh.end_face();
  }
  return mesh;
}

PolygonMesh parse_text_stl(std::string text) {
  normalize_text(text);
  PolygonMesh mesh;
  const auto pending_corners = [&] { return mesh.corners.size() - 3 * mesh.face_ends.size(); };
  bool has_begun = false, is_in_facet = false, has_ended = false;
  for (TextLines lines(text); const auto line = lines.next();) {
    std::string_view rest = line->text;
    for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
      // The rest of such a line is a name, which may contain keywords.
      if (word.starts_with("solid") || word.starts_with("endsolid") || word == "end") {
        has_begun = true;
        has_ended = word.starts_with("end") && !is_in_facet && pending_corners() == 0;
        break;
      }
      if (word == "vertex") {
        add_corner(mesh, take_point<double>(rest, *line));
        has_ended = false;
      } else if (word == "endloop") {
        if (pending_corners() != 3)
          fail_at(*line, fmt::format("a facet has {} corners, not 3", pending_corners()));
        mesh.end_face();
      } else if (word == "facet" || word == "endfacet") {
        if (pending_corners() != 0) fail_at(*line, "a facet has no 'endloop' after its corners");
        is_in_facet = word == "facet";
        has_ended &= !is_in_facet;
      }
    }
  }
  if (!has_begun) throw InputError("it is no STL file: it is text, but has no line 'solid'");
  if (!has_ended) throw InputError("the file is cut short: it has no 'endsolid' at its end");
  return mesh;
}

}  // namespace roil::mesh_files
