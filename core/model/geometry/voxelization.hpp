#pragma once

// Bodies as a lattice sees them: solid cells, and the links that their surfaces cut.

#include <cstdint>
#include <vector>

#include "roil/model/geometry/solid_cells.hpp"

namespace roil::fluid {

/// A link from a fluid cell's centre to a neighbour's centre that meets the surface of a body.
struct CutLink {
  Vec3<int> cell;
  /// The offset of the neighbour: one of 26, or of 8 in a flat grid.
  Vec3<std::int8_t> step;
  std::uint8_t body;
  /// The wall distance q of interpolated bounce-back: the fraction of the link, from 0 to 1, that
  /// lies before the surface.
  float fraction;
};

struct Voxelization {
  SolidCells solid;
  /// All links from a fluid cell to a solid cell, across periodic faces too, and the links between
  /// two fluid cells that pass through a thin part of a body. No link crosses any other face.
  std::vector<CutLink> links;
};

}  // namespace roil::fluid
