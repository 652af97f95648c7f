#include "roil/model/geometry/mesh/edge_table.hpp"

#include <algorithm>
#include <numeric>

namespace roil::fluid {

EdgeTable::EdgeTable(const Mesh& mesh) : half_edges_(3 * mesh.triangles.size()) {
  const auto for_each_half_edge = [&](const auto& visit) {
    for (int t = 0; t < std::ssize(mesh.triangles); ++t) {
      const Mesh::Triangle& triangle = mesh.triangles[t];
      for (int k = 0; k < 3; ++k) visit(HalfEdge{triangle[k], triangle[(k + 1) % 3], t});
    }
  };
  const auto lower = [](const HalfEdge& half) { return std::min(half.from, half.to); };
  const auto upper = [](const HalfEdge& half) { return std::max(half.from, half.to); };

  // A counting sort by the lower point, and then a sort of each bucket by the upper point.
  std::vector<std::size_t> next(mesh.points.size() + 1);
  for_each_half_edge([&](const HalfEdge& half) { ++next[lower(half) + 1]; });
  std::partial_sum(next.begin(), next.end(), next.begin());
  for_each_half_edge([&](const HalfEdge& half) { half_edges_[next[lower(half)]++] = half; });

  std::size_t begin = 0;
  for (const std::size_t end : next) {
    std::sort(half_edges_.begin() + begin, half_edges_.begin() + end,
              [&](const HalfEdge& a, const HalfEdge& b) { return upper(a) < upper(b); });
    for (std::size_t h = begin; h < end; ++h) {
      if (h == begin || upper(half_edges_[h]) != upper(half_edges_[h - 1])) starts_.push_back(h);
    }
    begin = end;
  }
  starts_.push_back(half_edges_.size());
}

std::vector<HalfEdge> EdgeTable::boundary() const {
  std::vector<HalfEdge> unpaired;
  for_each_edge([&](std::span<const HalfEdge> edge) {
    int excess = 0;
    for (const HalfEdge& half : edge) excess += half.ascends() ? 1 : -1;
    for (const HalfEdge& half : edge) {
      const int sign = half.ascends() ? 1 : -1;
      if (sign * excess <= 0) continue;
      unpaired.push_back(half);
      excess -= sign;
    }
  });
  return unpaired;
}

}  // namespace roil::fluid
