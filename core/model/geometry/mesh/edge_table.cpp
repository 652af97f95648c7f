#include "roil/model/geometry/mesh/edge_table.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

namespace roil::fluid {
namespace {

/// Joins the points in each bin of a fine grid, which is shifted by a part of a bin.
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
  std::vector<int> renamed(mesh.points.size());
  for (std::size_t i = 0; i < bins.size(); ++i) {
    if (i == 0 || bins[i].first != bins[i - 1].first) kept.push_back(mesh.points[bins[i].second]);
    renamed[bins[i].second] = static_cast<int>(kept.size()) - 1;
  }
  mesh.points = std::move(kept);
  for (Mesh::Triangle& triangle : mesh.triangles) {
    for (int& point : triangle) point = renamed[point];
  }
  std::erase_if(mesh.triangles, [](const Mesh::Triangle& t) {
    return t[0] == t[1] || t[1] == t[2] || t[2] == t[0];
  });
}

}  // namespace

void weld(Mesh& mesh) {
  // Each axis can part two close points in only one of the four grids.
  for (const double shift : {0.125, 0.375, 0.625, 0.875}) {
    if (!mesh.points.empty()) weld_in_bins(mesh, shift);
  }
}

void stitch(Mesh& mesh) {
  // How far each point may move.
  std::vector<double> reach(mesh.points.size(), 1e-3 * norm(bounds(mesh.points).size()));
  std::vector<std::pair<double, int>> rim;
  // It is shorter than one, and at right angles to no likely face.
  constexpr Vec3d sweep = {0.71, 0.53, 0.41};
  Edges(mesh).for_each([&](std::span<const Side> sides) {
    const double length = norm(mesh.points[sides[0].to] - mesh.points[sides[0].from]);
    for (const int point : {sides[0].from, sides[0].to}) {
      reach[point] = std::min(reach[point], 0.05 * length);
      if (sides.size() == 1) rim.emplace_back(dot(mesh.points[point], sweep), point);
    }
  });
  std::sort(rim.begin(), rim.end());
  rim.erase(std::unique(rim.begin(), rim.end()), rim.end());

  bool moved = false;
  for (auto first = rim.begin(); first != rim.end(); ++first) {
    const auto [height, fixed] = *first;
    for (auto next = first + 1; next != rim.end() && next->first < height + reach[fixed]; ++next) {
      Vec3d& point = mesh.points[next->second];
      if (norm(point - mesh.points[fixed]) >= std::min(reach[fixed], reach[next->second])) continue;
      point = mesh.points[fixed];
      moved = true;
    }
  }
  if (moved) weld(mesh);
}

Edges::Edges(const Mesh& mesh) : sides_(3 * mesh.triangles.size()) {
  const auto for_each_side = [&](const auto& visit) {
    for (int t = 0; t < std::ssize(mesh.triangles); ++t) {
      const Mesh::Triangle& triangle = mesh.triangles[t];
      for (int k = 0; k < 3; ++k) visit(Side{triangle[k], triangle[(k + 1) % 3], t});
    }
  };
  const auto lower = [](const Side& side) { return std::min(side.from, side.to); };
  const auto upper = [](const Side& side) { return std::max(side.from, side.to); };

  std::vector<std::size_t> next(mesh.points.size() + 1);
  for_each_side([&](const Side& side) { ++next[lower(side) + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  for_each_side([&](const Side& side) { sides_[next[lower(side)]++] = side; });

  std::size_t begin = 0;
  for (const std::size_t end : next) {
    std::sort(sides_.begin() + begin, sides_.begin() + end,
              [&](const Side& a, const Side& b) { return upper(a) < upper(b); });
    for (std::size_t s = begin; s < end; ++s) {
      if (s == begin || upper(sides_[s]) != upper(sides_[s - 1])) starts_.push_back(s);
    }
    begin = end;
  }
  starts_.push_back(sides_.size());
}

std::vector<Side> Edges::open() const {
  std::vector<Side> result;
  for_each([&](std::span<const Side> sides) {
    int excess = 0;
    for (const Side& side : sides) excess += side.ascends() ? 1 : -1;
    for (const Side& side : sides) {
      const int sign = side.ascends() ? 1 : -1;
      if (sign * excess <= 0) continue;
      result.push_back(side);
      excess -= sign;
    }
  });
  return result;
}

}  // namespace roil::fluid
