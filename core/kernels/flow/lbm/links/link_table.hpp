#pragma once

// Finds the links of a block on the host, and has each patch's rule set them up.

#include <cstdint>
#include <vector>

#include "roil/flow/lbm/boundaries/link.hpp"
#include "roil/flow/lbm/boundaries/moving_wall.hpp"
#include "roil/model/geometry/slab.hpp"

namespace roil::lbm {

/// A fluid cell that has links. They are consecutive, from `first_link` on.
struct BoundaryCell {
  Vec3<std::uint16_t> cell;
  /// A bit for each link, by `Link::direction`.
  std::uint32_t directions;
  int first_link;
};

/// Consecutive layers of a slab that are updated together, and their boundary cells. Those begin
/// with the isolated ones, which have no other boundary cell beside them along x.
struct LayerRange {
  int first, end;
  int first_cell, cells, isolated_cells;
};

/// The boundary of a slab's own cells. Cells are those of the slab's grid.
struct LinkTable {
  std::vector<Patch> patches;
  /// Ordered by cell, and then by direction.
  std::vector<Link> links;
  std::vector<MovingLink> moving_links;
  std::vector<BoundaryCell> boundary_cells;
  /// One range for a whole grid. For one of several slabs: the lowest layer, the highest, and the
  /// layers between them.
  std::vector<LayerRange> layer_ranges;
  /// As `CellTypes` reads them. Empty if there are neither links nor bodies.
  std::vector<std::uint8_t> cell_types;
};

/// `padded` says that the field's rows are longer than the grid's. The result points into
/// `settings`.
LinkTable build_link_table(const Settings& settings, const fluid::Slab& slab, Stencil stencil,
                           bool padded);

}  // namespace roil::lbm
