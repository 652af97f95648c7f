#pragma once

// From ray hits to the links that bodies cut, and their wall distances.

#include <cstdint>
#include <vector>

#include "roil/model/geometry/voxelization.hpp"
#include "roil/model/geometry/voxelize/ray_casting.hpp"

namespace roil::fluid {

/// Where one body's surface meets the link from the cell `index` to the next cell along a ray.
struct LinkIntersection {
  std::int64_t index;
  /// The fractions of the link at which it meets the surface first and last.
  float first, last;
  std::uint8_t body;
  /// False if the link only grazes the body.
  bool pierces;
  /// The body is hollow and spans a period, as a pipe does. Its end caps then lie within its own
  /// periodic images, and are not walls.
  bool is_periodic_cavity;
};

struct SurfaceIntersections {
  std::vector<LinkIntersection> links;
  /// The cells whose centres lie on the surface, not yet wrapped into the domain.
  std::vector<Vec3<int>> surface_cells;
};

/// The periodic image of `cell` within the domain, however many periods away `cell` is.
Vec3<int> periodic_image(const Grid& grid, Vec3<int> cell);

/// Intersects one shape with the links of one direction. The results take their `body` and
/// `is_periodic_cavity` from `prototype`.
SurfaceIntersections intersect_links(const Grid& grid, const Shape& shape, const CellRange& range,
                                     const ParallelRays& rays, LinkIntersection prototype);

/// The cut links along `step` and along `-step`, from the intersections of all bodies.
/// `surface_cells` has the sorted indices of the cells whose centres lie on a surface.
std::vector<CutLink> make_cut_links(const Grid& grid, const SolidCells& solid,
                                    const std::vector<std::int64_t>& surface_cells, Vec3<int> step,
                                    std::vector<LinkIntersection> intersections);

}  // namespace roil::fluid
