#pragma once

// Voxelization: from shapes to solid cells and cut links.

#include <cstdint>
#include <vector>

#include "roil/model/errors.hpp"
#include "roil/model/geometry/shapes.hpp"
#include "roil/model/geometry/voxelization.hpp"

namespace roil::fluid {

constexpr int max_bodies = 255;

/// A body in lattice coordinates. A mesh must have been through `repair_mesh`.
struct Solid {
  Shape shape;
  /// The fluid is inside the shape, as in a pipe, and everything else is solid.
  bool inverted = false;
};

/// A mesh is so open that it has no clear inside. `point` is on the rim of the opening.
struct OpenMeshError : InputError {
  OpenMeshError(int body, Vec3d point);

  int body;
  Vec3d point;
};

/// Finds the cells whose centres are in or on a body, and the links that the bodies cut. Bodies
/// wrap across periodic faces. Where bodies overlap, the first gets the cell. In a flat grid a
/// sphere is a disc, and other shapes are cut by the plane z = 0.5. Throws OpenMeshError.
Voxelization voxelize(const Grid& grid, const std::vector<Solid>& solids);

/// A body's solid cells and cut links. A body with no links is outside the domain, hidden in
/// another body or too small. A body with links but no cells is thinner than a cell.
struct VoxelCounts {
  std::int64_t cells = 0, links = 0;
};

std::vector<VoxelCounts> count_by_body(const Voxelization& voxelization, int bodies);

}  // namespace roil::fluid
