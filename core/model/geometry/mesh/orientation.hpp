#pragma once

// Orienting a mesh: a consistent winding within each connected component, with normals outwards.

#include <utility>
#include <vector>

#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// Triangles that are connected across manifold edges, which are the edges of exactly two.
struct MeshComponent {
  std::vector<int> triangles;
  double area = 0;
  bool has_boundary = false, has_non_manifold_edge = false;

  bool is_closed() const { return !has_boundary && !has_non_manifold_edge; }
};

/// Reverses the winding of a mesh's triangles, and records which differ from the input.
struct TriangleFlipper {
  Mesh& mesh;
  std::vector<bool> flipped;

  void flip(int triangle) {
    std::swap(mesh.triangles[triangle][1], mesh.triangles[triangle][2]);
    flipped[triangle].flip();
  }
  void flip(const MeshComponent& component) {
    for (const int triangle : component.triangles) flip(triangle);
  }
};

/// Finds the components, and gives each the winding that most of its area had in the input.
std::vector<MeshComponent> orient_components(TriangleFlipper& flipper);

/// Makes closed components face outwards, except the walls of cavities. A cavity lies within
/// another component, and has the opposite winding. Open components flip together or not at all.
void orient_outwards(TriangleFlipper& flipper, const std::vector<MeshComponent>& components);

}  // namespace roil::fluid
