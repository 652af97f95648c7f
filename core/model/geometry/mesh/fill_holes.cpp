#include "roil/model/geometry/mesh/fill_holes.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {
namespace {

using BoundaryLoop = std::vector<HalfEdge>;
/// Half-edges on the boundary, by the point at which they start.
using BoundaryEdges = std::multimap<int, HalfEdge>;

double cosine_between(Vec3d a, Vec3d b) {
  const double lengths = norm(a) * norm(b);
  return lengths > 0 ? dot(a, b) / lengths : 1;
}

/// The triangulation of a loop that minimises its area plus a penalty for creases against the
/// surrounding surface, by dynamic programming in O(n^3).
/// After Liepa, Symposium on Geometry Processing (2003).
std::vector<Mesh::Triangle> minimum_weight_patch(const Mesh& mesh, const BoundaryLoop& loop) {
  const int n = static_cast<int>(loop.size());
  const auto triangle = [&](int i, int m, int k) {
    return Mesh::Triangle{loop[k].from, loop[m].from, loop[i].from};
  };
  const auto crease_penalty = [&](const HalfEdge& edge, Vec3d normal) {
    const Vec3d neighbour_normal = area_vector(corners(mesh.points, mesh.triangles[edge.triangle]));
    return norm_squared(mesh.points[edge.to] - mesh.points[edge.from]) *
           (1 - cosine_between(normal, neighbour_normal));
  };
  // Entry i * n + k is for the best patch over the points from i to k of the loop.
  std::vector<double> cost(n * n);
  std::vector<int> apex(n * n);
  for (int i = n - 3; i >= 0; --i) {
    for (int k = i + 2; k < n; ++k) {
      cost[i * n + k] = std::numeric_limits<double>::infinity();
      for (int m = i + 1; m < k; ++m) {
        const Vec3d normal = area_vector(corners(mesh.points, triangle(i, m, k)));
        double sum = cost[i * n + m] + cost[m * n + k] + norm(normal);
        if (m == i + 1) sum += crease_penalty(loop[i], normal);
        if (k == m + 1) sum += crease_penalty(loop[m], normal);
        if (k - i == n - 1) sum += crease_penalty(loop[k], normal);
        if (sum >= cost[i * n + k]) continue;
        cost[i * n + k] = sum;
        apex[i * n + k] = m;
      }
    }
  }
  std::vector<Mesh::Triangle> patch;
  for (std::vector<std::pair<int, int>> parts = {{0, n - 1}}; !parts.empty();) {
    const auto [i, k] = parts.back();
    parts.pop_back();
    if (k - i < 2) continue;
    const int m = apex[i * n + k];
    patch.push_back(triangle(i, m, k));
    parts.insert(parts.end(), {{i, m}, {m, k}});
  }
  return patch;
}

/// A patch for a loop that is too long for the O(n^3) search. Each round cuts off every other
/// point, until one triangle is left.
std::vector<Mesh::Triangle> bisection_patch(const BoundaryLoop& loop) {
  std::vector<Mesh::Triangle> patch;
  for (std::size_t stride = 1; 2 * stride < loop.size(); stride *= 2) {
    for (std::size_t i = 0; i + stride < loop.size(); i += 2 * stride) {
      const std::size_t k = i + 2 * stride < loop.size() ? i + 2 * stride : 0;
      patch.push_back({loop[k].from, loop[i + stride].from, loop[i].from});
    }
  }
  return patch;
}

/// Returns false, and adds nothing, if the hole is too large.
bool fill_loop(Mesh& mesh, const BoundaryLoop& loop, const std::vector<double>& component_areas) {
  const auto patch = loop.size() <= 64 ? minimum_weight_patch(mesh, loop) : bisection_patch(loop);
  double area = 0, surrounding_area = 0;
  for (const Mesh::Triangle& t : patch) area += norm(area_vector(corners(mesh.points, t)));
  for (const HalfEdge& edge : loop)
    surrounding_area = std::max(surrounding_area, component_areas[edge.triangle]);
  // A single missing triangle may be large, but the outline of a loose triangle is not a hole.
  if (area > (loop.size() == 3 ? 0.5 : 0.1) * surrounding_area) return false;
  mesh.triangles.insert(mesh.triangles.end(), patch.begin(), patch.end());
  return true;
}

/// Fills a hole of three edges that starts with `first`, and removes the other two from `boundary`.
bool fill_triangular_hole(Mesh& mesh, BoundaryEdges& boundary, const HalfEdge& first,
                          const std::vector<double>& component_areas) {
  for (auto [second, end] = boundary.equal_range(first.to); second != end; ++second) {
    for (auto [third, last] = boundary.equal_range(second->second.to); third != last; ++third) {
      if (third->second.to != first.from) continue;
      if (!fill_loop(mesh, {first, second->second, third->second}, component_areas)) continue;
      boundary.erase(second);
      boundary.erase(third);
      return true;
    }
  }
  return false;
}

/// Removes and returns the half-edge that follows `last`. Where loops touch at a point, the
/// sharpest turn is taken, because it stays on the same hole or crack.
HalfEdge take_next_edge(const Mesh& mesh, BoundaryEdges& boundary, const HalfEdge& last) {
  const auto along = [&](const HalfEdge& edge) {
    return mesh.points[edge.to] - mesh.points[edge.from];
  };
  const auto [begin, end] = boundary.equal_range(last.to);
  const auto next = std::min_element(begin, end, [&](const auto& a, const auto& b) {
    return cosine_between(along(last), along(a.second)) <
           cosine_between(along(last), along(b.second));
  });
  return boundary.extract(next).mapped();
}

}  // namespace

int fill_holes(Mesh& mesh, const std::vector<HalfEdge>& boundary,
               const std::vector<double>& component_areas) {
  BoundaryEdges remaining;
  for (const HalfEdge& edge : boundary) remaining.emplace(edge.from, edge);

  int filled = 0;
  for (auto edge = remaining.begin(); edge != remaining.end();) {
    const bool done = fill_triangular_hole(mesh, remaining, edge->second, component_areas);
    edge = done ? remaining.erase(edge) : std::next(edge);
    filled += done;
  }

  // Walk along the boundary, and split off a loop whenever the path meets itself.
  BoundaryLoop path;
  std::unordered_map<int, std::size_t> index_in_path;
  while (!remaining.empty()) {
    const HalfEdge edge = path.empty() ? remaining.extract(remaining.begin()).mapped()
                                       : take_next_edge(mesh, remaining, path.back());
    index_in_path[edge.from] = path.size();
    path.push_back(edge);
    const auto start = index_in_path.find(edge.to);
    if (start == index_in_path.end()) continue;
    const BoundaryLoop loop(path.begin() + start->second, path.end());
    path.resize(start->second);
    for (const HalfEdge& each : loop) index_in_path.erase(each.from);
    filled += fill_loop(mesh, loop, component_areas);
  }
  return filled;
}

}  // namespace roil::fluid
