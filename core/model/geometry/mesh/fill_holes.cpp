#include "roil/model/geometry/mesh/fill_holes.hpp"

#include <limits>
#include <map>
#include <unordered_map>

#include "roil/model/geometry/triangle.hpp"

namespace roil::fluid {
namespace {

using Rim = std::vector<Side>;
/// Open sides, by the point that they leave.
using OpenSides = std::multimap<int, Side>;

double cosine_between(Vec3d a, Vec3d b) {
  const double lengths = norm(a) * norm(b);
  return lengths > 0 ? dot(a, b) / lengths : 1;
}

/// The triangles over a rim that have the least area and best go on from the surface around it.
/// After Liepa, Symposium on Geometry Processing (2003).
std::vector<Mesh::Triangle> smoothest_cap(const Mesh& mesh, const Rim& rim) {
  const int n = static_cast<int>(rim.size());
  const auto triangle = [&](int i, int m, int k) {
    return Mesh::Triangle{rim[k].from, rim[m].from, rim[i].from};
  };
  const auto bend = [&](const Side& side, Vec3d normal) {
    const Vec3d beside = area_vector(corners(mesh.points, mesh.triangles[side.triangle]));
    return norm_squared(mesh.points[side.to] - mesh.points[side.from]) *
           (1 - cosine_between(normal, beside));
  };
  // For the part of the rim from point i to point k, at i * n + k.
  std::vector<double> cost(n * n);
  std::vector<int> apex(n * n);
  for (int i = n - 3; i >= 0; --i) {
    for (int k = i + 2; k < n; ++k) {
      cost[i * n + k] = std::numeric_limits<double>::infinity();
      for (int m = i + 1; m < k; ++m) {
        const Vec3d normal = area_vector(corners(mesh.points, triangle(i, m, k)));
        double sum = cost[i * n + m] + cost[m * n + k] + norm(normal);
        if (m == i + 1) sum += bend(rim[i], normal);
        if (k == m + 1) sum += bend(rim[m], normal);
        if (k - i == n - 1) sum += bend(rim[k], normal);
        if (sum >= cost[i * n + k]) continue;
        cost[i * n + k] = sum;
        apex[i * n + k] = m;
      }
    }
  }
  std::vector<Mesh::Triangle> cap;
  for (std::vector<std::pair<int, int>> parts = {{0, n - 1}}; !parts.empty();) {
    const auto [i, k] = parts.back();
    parts.pop_back();
    if (k - i < 2) continue;
    const int m = apex[i * n + k];
    cap.push_back(triangle(i, m, k));
    parts.insert(parts.end(), {{i, m}, {m, k}});
  }
  return cap;
}

/// For a rim that is too long to search: joins every other point, until one triangle is left.
std::vector<Mesh::Triangle> halving_cap(const Rim& rim) {
  std::vector<Mesh::Triangle> cap;
  for (std::size_t stride = 1; 2 * stride < rim.size(); stride *= 2) {
    for (std::size_t i = 0; i + stride < rim.size(); i += 2 * stride) {
      const std::size_t k = i + 2 * stride < rim.size() ? i + 2 * stride : 0;
      cap.push_back({rim[k].from, rim[i + stride].from, rim[i].from});
    }
  }
  return cap;
}

/// Says whether the hole was small enough.
bool close_rim(Mesh& mesh, const Rim& rim, const std::vector<double>& piece_areas) {
  const auto cap = rim.size() <= 64 ? smoothest_cap(mesh, rim) : halving_cap(rim);
  double area = 0, around = 0;
  for (const Mesh::Triangle& t : cap) area += norm(area_vector(corners(mesh.points, t)));
  for (const Side& side : rim) around = std::max(around, piece_areas[side.triangle]);
  // One lost triangle leaves no doubt, unless the rim is that of a loose one.
  if (area > (rim.size() == 3 ? 0.5 : 0.1) * around) return false;
  mesh.triangles.insert(mesh.triangles.end(), cap.begin(), cap.end());
  return true;
}

/// Closes a hole of three sides that starts with `first`, and takes the other two out of `open`.
bool close_triangle(Mesh& mesh, OpenSides& open, const Side& first,
                    const std::vector<double>& piece_areas) {
  for (auto [second, end] = open.equal_range(first.to); second != end; ++second) {
    for (auto [third, last] = open.equal_range(second->second.to); third != last; ++third) {
      if (third->second.to != first.from) continue;
      if (!close_rim(mesh, {first, second->second, third->second}, piece_areas)) continue;
      open.erase(second);
      open.erase(third);
      return true;
    }
  }
  return false;
}

/// Takes the side that goes on from `last` out of `open`. Where rims touch, that is the one which
/// turns back most, since it keeps to the same hole or crack.
Side take_next_side(const Mesh& mesh, OpenSides& open, const Side& last) {
  const auto along = [&](const Side& side) {
    return mesh.points[side.to] - mesh.points[side.from];
  };
  const auto [begin, end] = open.equal_range(last.to);
  const auto next = std::min_element(begin, end, [&](const auto& a, const auto& b) {
    return cosine_between(along(last), along(a.second)) <
           cosine_between(along(last), along(b.second));
  });
  return open.extract(next).mapped();
}

}  // namespace

int close_holes(Mesh& mesh, const std::vector<Side>& open, const std::vector<double>& piece_areas) {
  OpenSides left;
  for (const Side& side : open) left.emplace(side.from, side);

  int closed = 0;
  for (auto side = left.begin(); side != left.end();) {
    const bool done = close_triangle(mesh, left, side->second, piece_areas);
    side = done ? left.erase(side) : std::next(side);
    closed += done;
  }

  Rim path;
  std::unordered_map<int, std::size_t> place_in_path;
  while (!left.empty()) {
    const Side side = path.empty() ? left.extract(left.begin()).mapped()
                                   : take_next_side(mesh, left, path.back());
    place_in_path[side.from] = path.size();
    path.push_back(side);
    const auto start = place_in_path.find(side.to);
    if (start == place_in_path.end()) continue;
    const Rim rim(path.begin() + start->second, path.end());
    path.resize(start->second);
    for (const Side& each : rim) place_in_path.erase(each.from);
    closed += close_rim(mesh, rim, piece_areas);
  }
  return closed;
}

}  // namespace roil::fluid
