#include "roil/model/geometry/mesh/weld.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "roil/model/geometry/mesh/edge_table.hpp"

namespace roil::fluid {
namespace {

/// Merges the points in each bin of a grid with 2^20 bins along the mesh's diagonal. The grid is
/// offset by `shift` bins along each axis.
void weld_in_bins(Mesh& mesh, double shift) {
  constexpr int bits = 20;
  const Bounds box = bounds(mesh.points);
  const double size = norm(box.size());
  const double scale = size > 0 ? (1 << bits) / size : 0;

  std::vector<bool> used(mesh.points.size());
  for (const Mesh::Triangle& triangle : mesh.triangles) {
    for (const int point : triangle) used[point] = true;
  }
  std::vector<std::pair<std::uint64_t, int>> bins;
  for (int point = 0; point < std::ssize(mesh.points); ++point) {
    if (!used[point]) continue;
    const auto bin =
        ((mesh.points[point] - box.min) * scale + Vec3d{shift, shift, shift}).as<std::uint64_t>();
    bins.emplace_back((bin.z << 2 * (bits + 1)) | (bin.y << (bits + 1)) | bin.x, point);
  }
  std::stable_sort(bins.begin(), bins.end());

  std::vector<Vec3d> kept;
  std::vector<int> new_index(mesh.points.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    if (i == 0 || bins[i].first != bins[i - 1].first) kept.push_back(mesh.points[bins[i].second]);
    new_index[bins[i].second] = static_cast<int>(kept.size()) - 1;
  }
  mesh.points = std::move(kept);
  for (Mesh::Triangle& triangle : mesh.triangles) {
    for (int& point : triangle) point = new_index[point];
  }
  std::erase_if(mesh.triangles, [](const Mesh::Triangle& t) {
    return t[0] == t[1] || t[1] == t[2] || t[2] == t[0];
  });
}

}  // namespace

void weld_vertices(Mesh& mesh) {
  // Along each of the three axes, only one of these four grids can have a bin's wall between two
  // close points. So at least one grid puts them in the same bin.
  for (const double shift : {0.125, 0.375, 0.625, 0.875}) {
    if (!mesh.points.empty()) weld_in_bins(mesh, shift);
  }
}

void stitch_cracks(Mesh& mesh) {
  // How far each point may move.
  std::vector<double> tolerance(mesh.points.size(), 1e-3 * norm(bounds(mesh.points).size()));
  // Boundary points are sorted along this direction, so that each is compared with only a few. Its
  // length is below one, and no face of a real mesh is likely to be normal to it.
  constexpr Vec3d sweep = {0.71, 0.53, 0.41};
  std::vector<std::pair<double, int>> boundary;
  EdgeTable(mesh).for_each_edge([&](std::span<const HalfEdge> edge) {
    const double length = norm(mesh.points[edge[0].to] - mesh.points[edge[0].from]);
    for (const int point : {edge[0].from, edge[0].to}) {
      tolerance[point] = std::min(tolerance[point], 0.05 * length);
      if (edge.size() == 1) boundary.emplace_back(dot(mesh.points[point], sweep), point);
    }
  });
  std::sort(boundary.begin(), boundary.end());
  boundary.erase(std::unique(boundary.begin(), boundary.end()), boundary.end());

  bool moved = false;
  for (auto first = boundary.begin(); first != boundary.end(); ++first) {
    const auto [height, fixed] = *first;
    for (auto next = first + 1; next != boundary.end() && next->first < height + tolerance[fixed];
         ++next) {
      Vec3d& point = mesh.points[next->second];
      if (norm(point - mesh.points[fixed]) >= std::min(tolerance[fixed], tolerance[next->second]))
        continue;
      point = mesh.points[fixed];
      moved = true;
    }
  }
  if (moved) weld_vertices(mesh);
}

}  // namespace roil::fluid
