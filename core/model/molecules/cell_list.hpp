#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "roil/model/molecules/frame.hpp"

namespace roil::analysis {

struct Neighbor {
  int atom;
  Vec3d offset;  ///< From some point to this image of the atom.
};

/// A view of a cell list. It is constexpr, so a kernel can use it too.
struct CellList {
  using Index = std::array<int, 3>;
  struct Place {
    Index cell;
    Vec3d image;  ///< Inside the box.
  };

  Box box;
  Periodic periodic;
  double range;
  /// The fractional coordinates that the cells cover.
  Vec3d low{}, span{1, 1, 1};
  Index counts{}, reach{};
  /// The atoms of cell c are at `starts[c]` up to `starts[c + 1]`, each with its position.
  const int* starts = nullptr;
  const Neighbor* members = nullptr;

  constexpr int flat(Index cell) const {
    return (cell[2] * counts[1] + cell[1]) * counts[0] + cell[0];
  }

  constexpr Place locate(Vec3d point) const {
    const Vec3d s = box.fractional(point);
    Vec3d turns{};
    Index cell{};
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) turns[axis] = std::floor(s[axis]);
      const double place = (s[axis] - turns[axis] - low[axis]) / span[axis] * counts[axis];
      cell[axis] = static_cast<int>(std::clamp(place, 0.0, counts[axis] - 1.0));
    }
    return {cell, point - box.cartesian(turns)};
  }

  /// Calls `visit` with each neighbour within range of `point`, an atom at the point itself too.
  template <class Visit>
  constexpr void for_each_near(Vec3d point, Visit visit) const {
    const Place home = locate(point);
    Index first{}, last{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = home.cell[axis] - reach[axis];
      last[axis] = home.cell[axis] + reach[axis];
      if (periodic[axis]) continue;
      first[axis] = std::max(first[axis], 0);
      last[axis] = std::min(last[axis], counts[axis] - 1);
    }
    for (int z = first[2]; z <= last[2]; ++z) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int x = first[0]; x <= last[0]; ++x) visit_cell({x, y, z}, home.image, visit);
      }
    }
  }

 private:
  /// `cell` may lie in an image of the box.
  template <class Visit>
  constexpr void visit_cell(Index cell, Vec3d point, Visit& visit) const {
    Vec3d turns{};
    for (int axis = 0; axis < 3; ++axis) {
      turns[axis] = std::floor(static_cast<double>(cell[axis]) / counts[axis]);
      cell[axis] -= static_cast<int>(turns[axis]) * counts[axis];
    }
    const Vec3d origin = point - box.cartesian(turns);
    const int end = starts[flat(cell) + 1];
    for (int at = starts[flat(cell)]; at < end; ++at) {
      const Vec3d offset = members[at].offset - origin;
      if (norm_squared(offset) < range * range) visit(Neighbor{members[at].atom, offset});
    }
  }
};

/// Finds the atoms and images near a point, in a box of any shape and size, or in none.
class NeighborGrid {
 public:
  /// Holds `atoms`, which is not empty, at their places in `frame`.
  NeighborGrid(const Frame& frame, Periodic periodic, const std::vector<int>& atoms, double range);
  NeighborGrid(const NeighborGrid&) = delete;
  NeighborGrid& operator=(const NeighborGrid&) = delete;

  const CellList& cells() const { return cells_; }
  const std::vector<int>& starts() const { return starts_; }
  const std::vector<Neighbor>& members() const { return members_; }

  /// Replaces `found` by those within range of `point`. An atom at the point itself is among them.
  void find(Vec3d point, std::vector<Neighbor>& found) const;

 private:
  CellList cells_;
  std::vector<int> starts_;
  std::vector<Neighbor> members_;
};

}  // namespace roil::analysis
