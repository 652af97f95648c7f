// Wavefront OBJ. Only the statements `v` and `f` are read.

#include <fmt/core.h>

#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/io/formats/mesh/tokens.hpp"
#include "roil/model/errors.hpp"

namespace roil::mesh_files {
namespace {

/// Each corner is "POINT/TEXTURE/NORMAL", of which the last two may be missing. Points count from
/// one, and a negative number counts back from the last point so far.
void add_obj_face(PolygonMesh& mesh, std::string_view corners, const Line& line) {
  const std::int64_t points = std::ssize(mesh.points);
  int count = 0;
  for (auto word = take_word(corners); !word.empty(); word = take_word(corners), ++count) {
    const int index = to_number<int>(word.substr(0, word.find('/'))).value_or(0);
    if (index == 0 || index < -points) fail_at(line, fmt::format("'{:.30}' names no point", word));
    mesh.corners.push_back(index > 0 ? index - 1 : points + index);
  }
  if (count < 3) fail_at(line, "a face needs three corners");
  mesh.end_face();
}

}  // namespace

PolygonMesh parse_obj(std::string text) {
  normalize_text(text);
  PolygonMesh mesh;
  std::string statement;
  for (TextLines lines(text); const auto line = lines.next();) {
    statement += line->text.substr(0, line->text.find('#'));
    // A backslash continues the statement on the next line.
    if (statement.ends_with('\\')) {
      statement.back() = ' ';
      continue;
    }
    std::string_view rest = statement;
    const std::string_view keyword = take_word(rest);
    if (keyword == "v") mesh.points.push_back(take_point<float>(rest, *line).as<double>());
    if (keyword == "f") add_obj_face(mesh, rest, *line);
    statement.clear();
  }
  if (mesh.points.empty()) throw InputError("it is no OBJ file: it has no line 'v X Y Z'");
  return mesh;
}

}  // namespace roil::mesh_files
