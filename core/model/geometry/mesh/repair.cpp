#include "roil/model/geometry/mesh/repair.hpp"

#include <algorithm>
#include <utility>

#include "roil/model/geometry/mesh/fill_holes.hpp"
#include "roil/model/geometry/mesh/orientation.hpp"
#include "roil/model/geometry/mesh/weld.hpp"

namespace roil::fluid {
namespace {

/// Keeps one of any triangles that have the same three points. Returns, for each triangle that is
/// kept, whether the input had it with both windings.
std::vector<bool> drop_duplicate_triangles(Mesh& mesh) {
  std::vector<std::pair<Mesh::Triangle, bool>> sorted;
  sorted.reserve(mesh.triangles.size());
  for (Mesh::Triangle t : mesh.triangles) {
    std::rotate(t.begin(), std::min_element(t.begin(), t.end()), t.end());
    sorted.push_back({{t[0], std::min(t[1], t[2]), std::max(t[1], t[2])}, t[1] > t[2]});
  }
  std::stable_sort(sorted.begin(), sorted.end());

  mesh.triangles.clear();
  std::vector<bool> two_sided;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const auto& [t, reversed] = sorted[i];
    if (i == 0 || t != sorted[i - 1].first) {
      mesh.triangles.push_back(reversed ? Mesh::Triangle{t[0], t[2], t[1]} : t);
      two_sided.push_back(false);
    } else if (reversed != sorted[i - 1].second) {
      two_sided.back() = true;
    }
  }
  return two_sided;
}

/// Drops the internal walls at which two parts of an assembly touch. Such a wall is two-sided, and
/// ends in non-manifold edges. Returns whether there were any.
bool drop_shared_walls(TriangleFlipper& flipper, const std::vector<MeshComponent>& components,
                       const std::vector<bool>& two_sided) {
  std::vector<bool> dropped(two_sided.size());
  for (const MeshComponent& component : components) {
    if (component.has_boundary || !component.has_non_manifold_edge ||
        !std::all_of(component.triangles.begin(), component.triangles.end(),
                     [&](int t) { return two_sided[t]; })) {
      continue;
    }
    for (const int t : component.triangles) dropped[t] = true;
  }
  std::size_t kept = 0;
  for (std::size_t t = 0; t < dropped.size(); ++t) {
    if (dropped[t]) continue;
    flipper.mesh.triangles[kept] = flipper.mesh.triangles[t];
    flipper.flipped[kept++] = flipper.flipped[t];
  }
  flipper.mesh.triangles.resize(kept);
  flipper.flipped.resize(kept);
  return kept < dropped.size();
}

}  // namespace

MeshDefects repair_mesh(Mesh& mesh) {
  MeshDefects defects;
  weld_vertices(mesh);
  if (mesh.triangles.empty()) return defects;
  stitch_cracks(mesh);
  const std::size_t welded_triangles = mesh.triangles.size();
  const std::vector<bool> two_sided = drop_duplicate_triangles(mesh);
  defects.duplicate_triangles = static_cast<int>(welded_triangles - mesh.triangles.size());

  TriangleFlipper flipper{mesh, std::vector<bool>(mesh.triangles.size())};
  std::vector<MeshComponent> components = orient_components(flipper);
  if (drop_shared_walls(flipper, components, two_sided)) components = orient_components(flipper);

  const std::size_t input_triangles = mesh.triangles.size();
  if (const std::vector<HalfEdge> boundary = EdgeTable(mesh).boundary(); !boundary.empty()) {
    std::vector<double> component_areas(input_triangles);
    for (const MeshComponent& component : components) {
      for (const int t : component.triangles) component_areas[t] = component.area;
    }
    defects.filled_holes = fill_holes(mesh, boundary, component_areas);
    flipper.flipped.resize(mesh.triangles.size());
    components = orient_components(flipper);
    defects.open_edges = static_cast<int>(EdgeTable(mesh).boundary().size());
  }
  orient_outwards(flipper, components);
  defects.flipped_triangles = static_cast<int>(
      std::count(flipper.flipped.begin(), flipper.flipped.begin() + input_triangles, true));
  return defects;
}

}  // namespace roil::fluid
