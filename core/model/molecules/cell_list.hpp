#pragma once

// The host's cell list, which finds the atoms near a point in any box or in vacuum. Checks for
// close contacts and analyses use it; the engine's pair search is in md/neighbors.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "roil/model/molecules/frame.hpp"

namespace roil {

/// An atom, or a periodic image of one, near some point.
struct Neighbor {
  int atom;
  Vec3d offset;  ///< From the point to the atom.
};

struct CellListAtom {
  int atom;
  std::uint32_t cell_tag;  ///< Tells apart the cells that share a bucket.
  Vec3d position;
};

/// The queries on a cell list. They are constexpr, so a kernel can run them on copies of its
/// arrays.
///
/// Cells are hashed into about as many buckets as there are atoms, so empty space costs no memory.
struct CellListView {
  using Index = std::array<int, 3>;
  struct Location {
    Index cell;
    Vec3d wrapped;  ///< The point's image inside the box.
  };

  Box box;
  Periodic periodic;
  double range;
  /// The fractional coordinates that the cells cover. A point outside counts to the nearest cell.
  Vec3d low{}, span{1, 1, 1};
  /// Along each axis: the number of cells, and how many of them `range` can extend over.
  Index counts{}, reach{};
  /// The hash's multipliers for y and z, and the number of buckets less one.
  std::uint64_t hash_y = 0, hash_z = 0, bucket_mask = 0;
  /// Bucket b holds `members[starts[b]]` up to `members[starts[b + 1]]`.
  const int* starts = nullptr;
  const CellListAtom* members = nullptr;

  /// Cells that are adjacent along x get adjacent buckets, which share cache lines.
  constexpr std::uint64_t bucket(Index cell) const {
    return (((cell[1] * hash_y + cell[2] * hash_z) >> 32) + cell[0]) & bucket_mask;
  }

  /// Cells with the same tag are at least 1024 apart, so the distance test separates their atoms.
  static constexpr std::uint32_t tag(Index cell) {
    return (cell[0] & 1023) | (cell[1] & 1023) << 10 | (cell[2] & 1023) << 20;
  }

  constexpr Location locate(Vec3d point) const {
    const Vec3d s = box.fractional(point);
    Vec3d image{};
    Index cell{};
    for (int axis = 0; axis < 3; ++axis) {
      if (periodic[axis]) image[axis] = std::floor(s[axis]);
      const double scaled = (s[axis] - image[axis] - low[axis]) / span[axis] * counts[axis];
      cell[axis] = scaled > 0 ? static_cast<int>(std::min(scaled, counts[axis] - 1.0)) : 0;
    }
    return {cell, point - box.cartesian(image)};
  }

  /// Calls `visit(Neighbor)` for each atom and periodic image closer than `range` to `point`,
  /// including an atom at the point itself.
  template <class Visit>
  constexpr void for_each_near(Vec3d point, Visit visit) const {
    const Location centre = locate(point);
    Index first{}, last{};
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = centre.cell[axis] - reach[axis];
      last[axis] = centre.cell[axis] + reach[axis];
      if (periodic[axis]) continue;
      first[axis] = std::max(first[axis], 0);
      last[axis] = std::min(last[axis], counts[axis] - 1);
    }
    for (int z = first[2]; z <= last[2]; ++z) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int x = first[0]; x <= last[0]; ++x) visit_cell({x, y, z}, centre.wrapped, visit);
      }
    }
  }

 private:
  /// Wraps the index of a cell along one axis into the box, and returns the image that it was in.
  static constexpr double wrap_index(int& index, int count) {
    int image = 0;
    for (; index < 0; index += count) --image;
    for (; index >= count; index -= count) ++image;
    return image;
  }

  /// `cell` may lie in a periodic image of the box.
  template <class Visit>
  constexpr void visit_cell(Index cell, Vec3d point, Visit& visit) const {
    const Vec3d image{wrap_index(cell[0], counts[0]), wrap_index(cell[1], counts[1]),
                      wrap_index(cell[2], counts[2])};
    const int begin = starts[bucket(cell)], end = starts[bucket(cell) + 1];
    if (begin == end) return;
    const Vec3d origin = point - box.cartesian(image);
    const std::uint32_t cell_tag = tag(cell);
    for (int k = begin; k < end; ++k) {
      const Vec3d offset = members[k].position - origin;
      if (norm_squared(offset) < range * range && members[k].cell_tag == cell_tag) {
        visit(Neighbor{members[k].atom, offset});
      }
    }
  }
};

/// Sorts atoms into cells, and owns the arrays of the view.
class CellList {
 public:
  /// Holds `atoms`, which must not be empty, at their positions in `frame`.
  ///
  /// By default the cells are sized for the atoms' mean density, which suits a bulk material. With
  /// a `cell_width`, they have at least that width however the atoms are spread, so a droplet or a
  /// single far atom doesn't slow the queries.
  CellList(const Frame& frame, Periodic periodic, const std::vector<int>& atoms, double range,
           std::optional<double> cell_width = std::nullopt);
  CellList(const CellList&) = delete;
  CellList& operator=(const CellList&) = delete;

  const CellListView& view() const { return view_; }
  const std::vector<int>& starts() const { return starts_; }
  const std::vector<CellListAtom>& members() const { return members_; }

 private:
  CellListView view_;
  std::vector<int> starts_;
  std::vector<CellListAtom> members_;
};

}  // namespace roil
