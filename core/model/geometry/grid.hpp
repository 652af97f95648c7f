#pragma once

// A uniform Cartesian grid, and a strided box of its cells.

#include <cstdint>

#include "roil/model/vec3.hpp"

namespace roil::fluid {

/// The cells of a domain. In lattice coordinates, cell (i, j, k) reaches from (i, j, k) to
/// (i + 1, j + 1, k + 1), so the domain's faces lie at 0 and at `cells`. A flat grid has one layer,
/// and nothing in it depends on z.
struct Grid {
  Vec3<int> cells;
  Vec3<bool> periodic;
  bool flat;

  constexpr int dimensions() const { return flat ? 2 : 3; }
  constexpr std::int64_t size() const { return std::int64_t{cells.x} * cells.y * cells.z; }

  /// The linear index of a cell. x varies fastest.
  constexpr std::int64_t index(Vec3<int> cell) const {
    return (std::int64_t{cell.z} * cells.y + cell.y) * cells.x + cell.x;
  }
  constexpr Vec3<int> cell(std::int64_t index) const {
    const std::int64_t row = index / cells.x;
    return {static_cast<int>(index - row * cells.x), static_cast<int>(row % cells.y),
            static_cast<int>(row / cells.y)};
  }

  static constexpr Vec3d centre(Vec3<int> cell) { return cell.as<double>() + Vec3d{0.5, 0.5, 0.5}; }

  /// Wraps a cell into the domain along the periodic axes. It may be at most one period outside.
  [[gnu::always_inline]] constexpr Vec3<int> wrap(Vec3<int> cell) const {
    const auto along = [](int k, int count, bool wraps) {
      return !wraps ? k : k < 0 ? k + count : k >= count ? k - count : k;
    };
    return {along(cell.x, cells.x, periodic.x), along(cell.y, cells.y, periodic.y),
            along(cell.z, cells.z, periodic.z)};
  }
  constexpr bool contains(Vec3<int> cell) const {
    return cell.x >= 0 && cell.y >= 0 && cell.z >= 0 && cell.x < cells.x && cell.y < cells.y &&
           cell.z < cells.z;
  }
};

/// Along each axis, `count` cells that start at `first` and lie `stride` apart.
struct Region {
  Vec3<int> first, count, stride = {1, 1, 1};

  constexpr std::int64_t size() const { return std::int64_t{count.x} * count.y * count.z; }

  /// The grid's cell for the region's linear `index`. x varies fastest.
  constexpr Vec3<int> cell(std::int64_t index) const {
    const Vec3<int> k = Grid{count}.cell(index);
    return first + Vec3<int>{k.x * stride.x, k.y * stride.y, k.z * stride.z};
  }
  /// For a region with a stride of one.
  constexpr bool contains(Vec3<int> cell) const { return Grid{count}.contains(cell - first); }
};

}  // namespace roil::fluid
