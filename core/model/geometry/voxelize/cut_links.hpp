#pragma once

#include <cstdint>
#include <vector>

#include "roil/model/geometry/voxelization.hpp"
#include "roil/model/geometry/voxelize/ray_casting.hpp"

namespace roil::fluid {

/// A body's surface on the way from the cell at `index` to the next one along some lines.
struct Cut {
  std::int64_t index;
  /// The parts of the way at which it is met first and last.
  float first, last;
  std::uint8_t body;
  /// It does more than graze the body.
  bool pierces;
  /// The fluid is inside a shape that joins its own periodic images, so that its ends are no walls.
  bool joined;
};

struct Cuts {
  std::vector<Cut> cuts;
  /// The cells, as the window counts them, whose centres are on the surface.
  std::vector<Vec3<int>> touched;
};

/// The cell of the domain that is a periodic image of `cell`, however far away.
Vec3<int> image_in(const Grid& grid, Vec3<int> cell);

/// Each cut is a copy of `model`, with its place filled in.
Cuts find_cuts(const Grid& grid, const Shape& shape, const Window& window, const Lines& lines,
               Cut model);

/// The links both ways along `step`, from all bodies' cuts. `touched` has the sorted indices of the
/// cells whose centres are on a surface.
std::vector<CutLink> make_links(const Grid& grid, const SolidCells& solid,
                                const std::vector<std::int64_t>& touched, Vec3<int> step,
                                std::vector<Cut> cuts);

}  // namespace roil::fluid
