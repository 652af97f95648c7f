#pragma once

#include <cstdint>
#include <vector>

#include "roil/model/errors.hpp"
#include "roil/model/geometry/shapes.hpp"
#include "roil/model/geometry/voxelization.hpp"

namespace roil::fluid {

constexpr int max_bodies = 255;

/// A body in lattice coordinates. A mesh has been through `mend`, as `read_mesh`'s have.
struct Solid {
  Shape shape;
  /// The fluid is inside the shape, as in a pipe, and all else is solid.
  bool inverted = false;
};

/// A mesh is so open that it has no clear inside. `point` is on the rim of the opening.
struct OpenMesh : InputError {
  OpenMesh(int body, Vec3d point);

  int body;
  Vec3d point;
};

/// Finds the cells whose centres are in or on a body, and where links meet the bodies. Bodies wrap
/// across periodic faces, and the first has the cells that several share. In a flat grid a sphere
/// is a disc, and other shapes are cut by the plane z = 0.5. Throws OpenMesh.
Placement place(const Grid& grid, const std::vector<Solid>& solids);

/// What a grid sees of a body. One with no links is outside the domain, hidden in another body or
/// too small. One with links and no cells is thinner than a cell.
struct Footprint {
  std::int64_t cells = 0, links = 0;
};

std::vector<Footprint> footprints(const Placement& placement, int bodies);

}  // namespace roil::fluid
