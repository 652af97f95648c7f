#include <bit>
#include <cstdint>
#include <limits>
#include <regex>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/disk.hpp"
#include "roil/io/formats/mesh/mesh_file.hpp"
#include "roil/io/output/files/durable_file.hpp"
#include "support/input_error.hpp"
#include "support/meshes.hpp"

namespace roil {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// A pyramid on a square, with a volume of 4.
constexpr std::string_view pyramid_points = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n1 1 3\n";
const fluid::Mesh pyramid = {{{0, 0, 0}, {2, 0, 0}, {2, 2, 0}, {0, 2, 0}, {1, 1, 3}},
                             {{0, 3, 2}, {0, 2, 1}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}};

std::string with_all(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

template <class T>
std::string bytes_of(T value, bool big_endian = false) {
  const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  return big_endian ? std::string(bytes.rbegin(), bytes.rend())
                    : std::string(bytes.begin(), bytes.end());
}

std::string text_stl() {
  std::string text = "solid pyramid\n";
  for (const fluid::Corners& c : fluid::triangulate(pyramid, 0, 0)) {
    text += " facet normal 0 0 0\n  outer loop\n";
    for (const Vec3d p : c) text += fmt::format("   vertex {:e} {:e} {:e}\n", p.x, p.y, p.z);
    text += "  endloop\n endfacet\n";
  }
  return text + "endsolid pyramid\n";
}

/// Its normals are NaN.
std::string binary_stl(std::string title, int count = 6, const fluid::Mesh& mesh = pyramid) {
  title.resize(80, ' ');
  std::string bytes = title + bytes_of(count);
  for (const fluid::Corners& c : fluid::triangulate(mesh, 0, 0)) {
    bytes.append(12, '\xFF');
    for (const Vec3d p : c) bytes += bytes_of(p.as<float>());
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string text_obj() {
  return with_all(std::string(pyramid_points), "(.+)", "v $1") +
         "f 1 4 3\nf 1 3 2\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";
}

std::string obj_with_quadrilateral() {
  return with_all(text_obj(), "f 1 4 3\nf 1 3 2", "f 1 4 3 2");
}

std::string ply_header(std::string_view format, std::string_view real, int faces) {
  return fmt::format(
      "ply\nformat {0} 1.0\ncomment a pyramid\nelement vertex 5\nproperty {1} x\nproperty {1} y\n"
      "property {1} z\nelement face {2}\nproperty list uchar int vertex_indices\nend_header\n",
      format, real, faces);
}

std::string text_ply() {
  return ply_header("ascii", "float", 6).append(pyramid_points) +
         "3 0 3 2\n3 0 2 1\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";
}

std::string binary_ply(bool big_endian) {
  std::string bytes =
      ply_header(big_endian ? "binary_big_endian" : "binary_little_endian", "double", 6);
  for (const Vec3d point : pyramid.points) {
    for (int axis = 0; axis < 3; ++axis) bytes += bytes_of(point[axis], big_endian);
  }
  for (const fluid::Mesh::Triangle& triangle : pyramid.triangles) {
    bytes += '\3';
    for (const int corner : triangle) bytes += bytes_of(corner, big_endian);
  }
  return bytes;
}

class MeshFiles : public InEmptyFolder {
 protected:
  MeshFile read(const std::string& name, const std::string& bytes) {
    // Overwriting would wait for the disk.
    std::filesystem::remove(folder / name);
    write_bytes(folder / name, bytes);
    return read_mesh(folder / name);
  }

  std::string refusal(const std::string& name, const std::string& bytes) {
    return input_error_of([&] { read(name, bytes); });
  }

  void expect_pyramid(const std::string& name, const std::string& bytes) {
    SCOPED_TRACE(bytes);
    ASSERT_EQ(refusal(name, bytes), "accepted");
    const auto [mesh, defects] = read(name, bytes);
    EXPECT_EQ(mesh.points.size(), 5);
    EXPECT_EQ(mesh.triangles.size(), 6);
    EXPECT_NEAR(fluid::volume_of(mesh), 4, 1e-12);
    EXPECT_EQ(defects.flipped_triangles + defects.filled_holes + defects.open_edges, 0);
  }
};

TEST_F(MeshFiles, TextAsEditorsSaveIt) {
  for (const auto& [name, text] :
       {std::pair{"a.stl", text_stl()}, {"B.OBJ", text_obj()}, {"c.d.Ply", text_ply()}}) {
    expect_pyramid(name, text);
    expect_pyramid(name, with_all(text, "\n", "\r\n"));
    expect_pyramid(name, with_all(text, "\n", " \n\n"));
    expect_pyramid(name, with_all(text, " ", " \t"));
    expect_pyramid(name, "\xEF\xBB\xBF" + text);
    expect_pyramid(name, text.substr(0, text.size() - 1));
  }
}

TEST_F(MeshFiles, TextStlAsProgramsWriteIt) {
  const std::string text = text_stl();
  expect_pyramid("A.STL", with_all(with_all(text, "solid", "SOLID"), "vertex", "VERTEX"));
  expect_pyramid("a.stl", with_all(text, " pyramid", ""));
  expect_pyramid("a.stl", with_all(text, "pyramid", "\"outer vertex\""));
  expect_pyramid("a.stl", with_all(text, "normal 0 0 0", "normal nan -nan(ind) 1.#QNAN"));
  expect_pyramid("a.stl", with_all(text, "endfacet\n facet", "endfacet\nendsolid\nsolid\n facet"));
}

TEST_F(MeshFiles, BinaryStlWhateverItsHeader) {
  for (const char* title : {"", "solid pyramid", " solid", "solid a\nfacet normal 0 0 1\n"}) {
    expect_pyramid("a.stl", binary_stl(title));
    expect_pyramid("a.stl", binary_stl(title) + "\n");
    expect_pyramid("a.stl", binary_stl(title, 0));
  }
}

TEST_F(MeshFiles, ObjWithMoreThanFaces) {
  const std::string text = text_obj();
  expect_pyramid("a.obj", "# by hand\nmtllib lost.mtl\no a\nvn 0 0 1\nvt 0 0\nusemtl b\ns off\n" +
                              with_all(text, "f (.) (.) (.)\n", "g c\nf $1/1/1 $2//1 $3/1\n"));
  expect_pyramid("a.obj", with_all(text, "(v .*)", "$1 0.5 0.5 0.5"));
  expect_pyramid("a.obj", with_all(text, "f 4 1 5", "f -2 \\\n-5 -1 # last\nl 1 3"));
}

#if ROIL_HAS_VTK

TEST_F(MeshFiles, QuadrilateralsAreSplit) {
  expect_pyramid("a.obj", obj_with_quadrilateral());
  expect_pyramid(
      "a.ply", with_all(with_all(text_ply(), "face 6", "face 5"), "3 0 3 2\n3 0 2 1", "4 0 3 2 1"));
}

TEST_F(MeshFiles, AFaceMayBeConcaveAndHaveManyCorners) {
  // A comb of 100 teeth, drawn out along z.
  std::vector<std::array<int, 2>> outline = {{200, 0}};
  for (int x = 200; x > 0; x -= 2) {
    outline.insert(outline.end(), {{x, 3}, {x - 1, 3}, {x - 1, 1}, {x - 2, 1}});
  }
  outline.push_back({0, 0});
  const int n = static_cast<int>(outline.size());
  std::string text, top = "f", bottom = "f";
  for (const auto [x, y] : outline) text += fmt::format("v {0} {1} 0\nv {0} {1} 1\n", x, y);
  for (int k = 0; k < n; ++k) {
    const int next = (k + 1) % n;
    text += fmt::format("f {} {} {} {}\n", 2 * k + 1, 2 * next + 1, 2 * next + 2, 2 * k + 2);
    top += fmt::format(" {}", 2 * k + 2);
    bottom += fmt::format(" {}", 2 * (n - k) - 1);
  }
  const fluid::Mesh mesh = read("comb.obj", text + top + "\n" + bottom + "\n").mesh;
  EXPECT_NEAR(fluid::volume_of(mesh), 400, 1e-9);
  EXPECT_NEAR(fluid::surface_area(mesh), 2 * 400 + 802, 1e-9);
}

#else

TEST_F(MeshFiles, QuadrilateralsNeedVtk) {
  EXPECT_THAT(refusal("a.obj", obj_with_quadrilateral()), HasSubstr("ROIL_VTK"));
}

#endif

TEST_F(MeshFiles, BinaryPlyWithSignedIntegersAndOtherElements) {
  std::string bytes =
      "ply\nformat binary_big_endian 1.0\nelement note 1\nproperty list ushort float x\n"
      "element vertex 5\nproperty short z\nproperty char y\nproperty int x\n"
      "element face 6\nproperty list int ushort vertex_indices\nend_header\n" +
      bytes_of(std::uint16_t{1}, true) + bytes_of(9.0F, true);
  for (const Vec3d point : pyramid.points) {
    const Vec3<int> shifted = point.as<int>() - Vec3<int>{1, 1, 1};
    bytes += bytes_of(static_cast<std::int16_t>(shifted.z), true);
    bytes += bytes_of(static_cast<std::int8_t>(shifted.y));
    bytes += bytes_of(shifted.x, true);
  }
  for (const fluid::Mesh::Triangle& triangle : pyramid.triangles) {
    bytes += bytes_of(3, true);
    for (const int corner : triangle) bytes += bytes_of(static_cast<std::uint16_t>(corner), true);
  }
  expect_pyramid("a.ply", bytes);
  EXPECT_EQ(fluid::bounds(read("a.ply", bytes).mesh.points).min, (Vec3d{-1, -1, -1}));
}

TEST_F(MeshFiles, CoordinatesAreRoundedToFloats) {
  const auto height = [&](const std::string& name, const std::string& text) {
    return fluid::bounds(read(name, text).mesh.points).max.z;
  };
  EXPECT_EQ(height("a.stl", with_all(text_stl(), "3.0", "3.1")), double{3.1F});
  EXPECT_EQ(height("a.ply", with_all(text_ply(), "1 1 3", "1 1 3.1")), double{3.1F});
  EXPECT_EQ(height("a.obj", with_all(text_obj(), "1 1 3", "1 1 3.1")), double{3.1F});
}

TEST_F(MeshFiles, PlyInEachForm) {
  expect_pyramid("a.ply", binary_ply(false));
  expect_pyramid("a.ply", binary_ply(true));
  expect_pyramid("a.ply", with_all(text_ply(), "vertex_indices", "vertex_index"));
  expect_pyramid("a.ply", with_all(text_ply(), "uchar int", "uint8 uint32"));
  expect_pyramid("a.ply", with_all(with_all(text_ply(), "float z\n", "$&property uchar red\n"),
                                   "\n. . .(?=\n)", "$& 255"));
}

TEST_F(MeshFiles, AFileThatIsCutAnywhereIsRefused) {
  for (const auto& [name, bytes] :
       {std::pair{"a.stl", text_stl().substr(0, text_stl().size() - 15)},
        {"b.stl", binary_stl("solid")},
        {"c.ply", text_ply().substr(0, text_ply().size() - 1)},
        {"d.ply", binary_ply(false)}}) {
    for (std::size_t size = 5; size < bytes.size(); ++size) {
      ASSERT_THAT(refusal(name, bytes.substr(0, size)),
                  AllOf(HasSubstr(name), HasSubstr("cut short")))
          << size << " bytes";
    }
  }
  EXPECT_THAT(refusal("a.obj", text_obj() + "f 1 2"), HasSubstr("line 12: a face needs three"));
}

TEST_F(MeshFiles, RefusalsNameTheCause) {
  fluid::Mesh lost = pyramid;
  lost.points[4].z = std::numeric_limits<double>::quiet_NaN();
  const std::array<std::string, 3> cases[] = {
      {"a.stl", "", "a.stl: the file is empty"},
      {"a.step", "ISO-10303-21;", "must end in .stl, .obj or .ply"},
      {"a.stl", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"a.stl", text_obj(), "it is no STL file"},
      {"a.stl", "solid a\nendsolid a\n", "no triangle"},
      {"a.stl", with_all(text_stl(), "3.0", "3,0"), "line 20: the coordinate '3,000000e+00'"},
      {"a.stl", with_all(text_stl(), ".*3.0.*\n", ""), "line 20: a facet has 2 corners"},
      {"a.stl", with_all(text_stl(), "endloop", ""), "line 8: a facet has no 'endloop'"},
      {"a.stl", binary_stl("", 6, lost), "is at (1, 1, nan), which is not finite"},
      {"a.stl",
       std::string("\xFF\xFE"
                   "s\0o\0",
                   6),
       "UTF-16"},
      {"a.obj", text_stl(), "it is no OBJ file"},
      {"a.obj", "\xFF\xFEv", "UTF-16"},
      {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "no triangle"},
      {"a.obj", text_obj() + "f 0 1 2\n", "line 12: '0' names no point"},
      {"a.obj", text_obj() + "f 1 2 6\n", "none of the 5 points"},
      {"a.ply", text_obj(), "it is no PLY file"},
      {"a.ply", with_all(text_ply(), "face 6", "face 0"), "a cloud of points"},
      {"a.ply", with_all(text_ply(), "3 3 0 4", "3 3 0 5"), "none of the 5 points"},
      {"a.ply", with_all(text_ply(), "3 3 0 4", "-3 3 0 4"), "has no valid length"},
      {"a.ply", with_all(text_ply(), "float z", "float height"), "x, y and z"},
      {"a.ply", with_all(text_ply(), "vertex_indices", "corners"), "vertex_indices"},
  };
  for (const auto& [name, bytes, cause] : cases)
    EXPECT_THAT(refusal(name, bytes), HasSubstr(cause));
  EXPECT_THAT(input_error_of([&] { read_mesh(folder / "none.stl"); }), HasSubstr("none.stl"));
}

}  // namespace
}  // namespace roil
