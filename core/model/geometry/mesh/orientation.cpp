#include "roil/model/geometry/mesh/orientation.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "roil/model/geometry/mesh/edge_table.hpp"
#include "roil/model/geometry/rasterize.hpp"

namespace roil::fluid {
namespace {

/// By the divergence theorem. The volume is positive if the normals point outwards.
double signed_volume(const Mesh& mesh, const MeshComponent& component, Vec3d origin) {
  double sum = 0;
  for (const int t : component.triangles) {
    const Corners c = corners(mesh.points, mesh.triangles[t]);
    sum += dot(c[0] - origin, area_vector(c)) / 3;
  }
  return sum;
}

/// Tests the winding number along a ray from `point` towards +z.
bool encloses(const Mesh& mesh, const MeshComponent& component, Vec3d point) {
  int winding = 0;
  for (const int t : component.triangles) {
    Corners c = corners(mesh.points, mesh.triangles[t]);
    for (Vec3d& corner : c) corner -= point;
    rasterize(c, {0, 1}, {0, 1},
              [&](int, int, double z, int sign) { winding += z > 0 ? sign : 0; });
  }
  return winding != 0;
}

/// The component's lowest points along x, y and z, and then its highest.
std::vector<Vec3d> extreme_points(const Mesh& mesh, const MeshComponent& component) {
  std::vector<Vec3d> result(6, mesh.points[mesh.triangles[component.triangles[0]][0]]);
  for (const int t : component.triangles) {
    for (const Vec3d point : corners(mesh.points, mesh.triangles[t])) {
      for (int axis = 0; axis < 3; ++axis) {
        if (point[axis] < result[axis][axis]) result[axis] = point;
        if (point[axis] > result[axis + 3][axis]) result[axis + 3] = point;
      }
    }
  }
  return result;
}

}  // namespace

std::vector<MeshComponent> orient_components(TriangleFlipper& flipper) {
  const Mesh& mesh = flipper.mesh;
  struct Adjacency {
    int neighbours[3];
    bool same_winding[3];
    std::uint8_t count = 0;
    bool has_boundary = false, has_non_manifold_edge = false, visited = false, must_flip = false;
  };
  std::vector<Adjacency> adjacency(mesh.triangles.size());
  EdgeTable(mesh).for_each_edge([&](std::span<const HalfEdge> edge) {
    for (std::size_t k = 0; k < edge.size(); ++k) {
      Adjacency& current = adjacency[edge[k].triangle];
      current.has_boundary |= edge.size() == 1;
      current.has_non_manifold_edge |= edge.size() > 2;
      if (edge.size() != 2) continue;
      current.neighbours[current.count] = edge[1 - k].triangle;
      current.same_winding[current.count++] = edge[0].from != edge[1].from;
    }
  });

  // A breadth-first search hands the winding of each seed on to its component.
  std::vector<MeshComponent> components;
  for (int seed = 0; seed < std::ssize(adjacency); ++seed) {
    if (std::exchange(adjacency[seed].visited, true)) continue;
    MeshComponent component{{seed}};
    double flipped_area = 0;
    for (std::size_t next = 0; next < component.triangles.size(); ++next) {
      const int t = component.triangles[next];
      const Adjacency& current = adjacency[t];
      if (current.must_flip) flipper.flip(t);
      const double area = norm(area_vector(corners(mesh.points, mesh.triangles[t])));
      component.area += area;
      if (flipper.flipped[t]) flipped_area += area;
      component.has_boundary |= current.has_boundary;
      component.has_non_manifold_edge |= current.has_non_manifold_edge;
      for (int k = 0; k < current.count; ++k) {
        Adjacency& other = adjacency[current.neighbours[k]];
        if (std::exchange(other.visited, true)) continue;
        other.must_flip = current.must_flip == current.same_winding[k];
        component.triangles.push_back(current.neighbours[k]);
      }
    }
    if (2 * flipped_area > component.area) flipper.flip(component);
    components.push_back(std::move(component));
  }
  return components;
}

void orient_outwards(TriangleFlipper& flipper, const std::vector<MeshComponent>& components) {
  const Mesh& mesh = flipper.mesh;
  const Vec3d origin = bounds(mesh.points).centre();
  std::vector<double> volumes;
  std::vector<std::vector<Vec3d>> extremes;
  double open_volume = 0;
  for (const MeshComponent& component : components) {
    volumes.push_back(signed_volume(mesh, component, origin));
    extremes.push_back(component.is_closed() ? extreme_points(mesh, component)
                                             : std::vector<Vec3d>{});
    if (!component.is_closed()) open_volume += volumes.back();
  }
  const auto is_cavity_in = [&](std::size_t inner, std::size_t outer) {
    if (!components[outer].is_closed() || volumes[inner] * volumes[outer] >= 0) return false;
    for (int axis = 0; axis < 3; ++axis) {
      if (extremes[inner][axis][axis] <= extremes[outer][axis][axis] ||
          extremes[inner][axis + 3][axis] >= extremes[outer][axis + 3][axis]) {
        return false;
      }
    }
    return std::all_of(extremes[inner].begin(), extremes[inner].end(),
                       [&](Vec3d point) { return encloses(mesh, components[outer], point); });
  };

  std::vector<std::size_t> by_size(components.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::stable_sort(by_size.begin(), by_size.end(), [&](std::size_t a, std::size_t b) {
    return std::abs(volumes[a]) > std::abs(volumes[b]);
  });
  std::vector<std::size_t> solids;
  for (const std::size_t p : by_size) {
    if (!components[p].is_closed()) {
      if (open_volume < 0) flipper.flip(components[p]);
      continue;
    }
    const bool cavity = std::any_of(solids.begin(), solids.end(),
                                    [&](std::size_t outer) { return is_cavity_in(p, outer); });
    if (!cavity) solids.push_back(p);
    if ((volumes[p] < 0) != cavity) flipper.flip(components[p]);
  }
}

}  // namespace roil::fluid
