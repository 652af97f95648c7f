#include "roil/io/formats/mesh/mesh_file.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "roil/io/formats/mesh/parsers.hpp"
#include "roil/io/formats/mesh/split_faces.hpp"
#include "roil/io/text/encoding.hpp"
#include "roil/io/text/text_file.hpp"
#include "roil/model/errors.hpp"

namespace roil::mesh_files {
namespace {

enum class MeshFormat { binary_stl, text_stl, obj, ply, unknown };

MeshFormat mesh_format(const std::filesystem::path& path, std::string_view bytes) {
  std::string name = path.filename();
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char c) { return std::tolower(c); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".stl"))
    return is_binary_stl(bytes) ? MeshFormat::binary_stl : MeshFormat::text_stl;
  if (name.ends_with(".obj")) return MeshFormat::obj;
  return name.ends_with(".ply") ? MeshFormat::ply : MeshFormat::unknown;
}

PolygonMesh parse_mesh(MeshFormat format, std::string bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  if (bytes.starts_with("version https://git-lfs")) {
    throw InputError("it is only a pointer of Git LFS; fetch the mesh with 'git lfs pull'");
  }
  if (format == MeshFormat::binary_stl) return parse_binary_stl(bytes);
  if (format == MeshFormat::text_stl) return parse_text_stl(std::move(bytes));
  if (format == MeshFormat::obj) return parse_obj(std::move(bytes));
  if (format == MeshFormat::ply) return parse_ply(bytes);
  throw InputError("a mesh's name must end in .stl, .obj or .ply; export it as one of those");
}

void check_points_and_corners(const PolygonMesh& mesh) {
  for (std::size_t index = 0; index < mesh.points.size(); ++index) {
    const auto [x, y, z] = mesh.points[index];
    if (std::isfinite(x + y + z)) continue;
    throw InputError(
        fmt::format("point {} is at ({:g}, {:g}, {:g}), which is not finite", index + 1, x, y, z));
  }
  for (const std::int64_t corner : mesh.corners) {
    if (corner >= 0 && corner < std::ssize(mesh.points)) continue;
    throw InputError(
        fmt::format("a face has a corner that is none of the {} points", mesh.points.size()));
  }
}

}  // namespace
}  // namespace roil::mesh_files

roil::MeshFile roil::read_mesh(const std::filesystem::path& path) {
  using namespace mesh_files;
  std::string bytes = read_text(path);
  const MeshFormat format = mesh_format(path, bytes);
  // A binary PLY file starts with lines of text, so decoding leaves its body alone.
  if (format != MeshFormat::binary_stl && format != MeshFormat::unknown)
    bytes = decode_text(std::move(bytes), path.string());
  try {
    PolygonMesh polygons = parse_mesh(format, std::move(bytes));
    check_points_and_corners(polygons);
    MeshFile file{split_faces(std::move(polygons))};
    file.defects = fluid::repair_mesh(file.mesh);
    if (file.mesh.triangles.empty()) throw InputError("it has no triangle with an area");
    return file;
  } catch (const InputError& cause) {
    throw InputError(fmt::format("{}: {}", path.string(), cause.what()));
  }
}
