#pragma once

#include <cstdint>
#include <vector>

#include "roil/model/geometry/solid_cells.hpp"

namespace roil::fluid {

/// A line from a fluid cell's centre to a neighbour's that meets a body.
struct CutLink {
  Vec3<int> cell;
  /// To any of the 26 neighbours, or of the 8 in a flat grid.
  Vec3<std::int8_t> step;
  std::uint8_t body;
  /// How much of the line lies before the body's surface, from 0 to 1.
  float fraction;
};

/// Bodies as a grid sees them.
struct Placement {
  SolidCells solid;
  /// All links from a fluid cell to a solid one, across periodic faces too, and those between two
  /// fluid cells that pass through a thin part of a body. None leaves through another kind of face.
  std::vector<CutLink> links;
};

}  // namespace roil::fluid
