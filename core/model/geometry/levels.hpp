#pragma once

// The nested boxes of a refined grid. A cell of level l is 2^-l cells of the domain's grid wide.

#include <cstdint>
#include <vector>

#include "roil/model/geometry/grid.hpp"
#include "roil/model/geometry/shapes.hpp"

namespace roil::fluid {

/// A box of cells of one level. It is made of whole cells of its parent, which is one level
/// coarser. The domain's grid is the box of level 0.
struct LevelBox {
  int level = 0;
  /// An index into the list of boxes, or -1 at level 0.
  int parent = -1;
  /// The lowest cell, counted in cells of this level from the domain's corner.
  Vec3<int> first{};
  /// It is periodic only along the axes on which it spans a periodic domain.
  Grid grid{};

  /// Its cells along one cell of the domain, and its steps in one step of the domain.
  int scale() const { return 1 << level; }
  /// The share of a cell of the domain that one of its cells takes.
  double cell_volume() const { return 1.0 / (1 << level * grid.dimensions()); }

  /// From the domain's lattice coordinates to this box's. A flat grid stays at z = 0.5.
  Transform from_domain() const;
  Vec3d to_domain(Vec3d point) const;
  /// Whether a point of the domain lies in the box or on its surface.
  bool contains(Vec3d point) const;
  /// Whether the box reaches a face of the domain, in the order x-, x+, y-, y+, z-, z+.
  bool touches(const Grid& domain, int face) const;
  /// The cells of `coarser`, its parent, that it covers.
  Region within(const LevelBox& coarser) const;
};

/// A part of the domain, in its lattice coordinates, that is to have cells of this level or finer.
struct LevelRequest {
  Bounds bounds;
  int level;
};

/// The fewest cells of a parent that lie between two of its boxes, or between a box and a face that
/// it doesn't touch.
constexpr int min_level_gap = 4;
/// The cells by which a box reaches beyond each finer box within it, at least.
constexpr int level_margin = 10;

/// The boxes that meet the requests, coarsest first, starting with the domain's. Boxes of one level
/// that would come closer than `min_level_gap` are joined into one. A box that would come as close
/// to a face reaches that face, or if the face is periodic, spans the domain. Along the axes of
/// `spanned`, all boxes span the domain.
std::vector<LevelBox> lay_levels(const Grid& domain, const std::vector<LevelRequest>& requests,
                                 Vec3<bool> spanned = {});

/// The index of the finest box that contains a point of the domain.
int finest_box_at(const std::vector<LevelBox>& boxes, Vec3d point);
/// The parts of a box that finer ones cover, in its own cells.
std::vector<Region> covered_parts(const std::vector<LevelBox>& boxes, int box);
/// The number of a box's cells that no finer box covers.
std::int64_t uncovered_cells(const std::vector<LevelBox>& boxes, int box);

}  // namespace roil::fluid
