#pragma once

#include "roil/model/geometry/grid.hpp"

namespace roil::fluid {

/// Where one of `parts` nearly equal parts of `total` things begins.
constexpr int start_of_part(int total, int part, int parts) {
  return static_cast<int>(std::int64_t{total} * part / parts);
}

/// One rank's layers of a grid, which is cut across z, or across y if it is flat. Next to another
/// rank they have ghosts: copies of that one's nearest layers. A rank alone has the whole grid.
struct Slab {
  /// The layers of ghosts on a side, and so the fewest that a rank may own.
  static constexpr int depth = 2;
  static constexpr int nobody = -1;

  Grid whole;
  /// Its own layers with their ghosts. Its cells lie `origin` before those of the whole.
  Grid grid;
  Vec3<int> origin{};
  /// Its own layers in `grid`.
  int first = 0, end;
  /// The ranks below and above.
  int neighbours[2] = {nobody, nobody};

  constexpr explicit Slab(const Grid& all, int rank = 0, int ranks = 1)
      : whole(all), grid(all), end(all.cells[axis()]) {
    if (ranks == 1) return;
    const bool is_ring = whole.periodic[axis()];
    if (is_ring || rank > 0) neighbours[0] = (rank + ranks - 1) % ranks, first = depth;
    if (is_ring || rank + 1 < ranks) neighbours[1] = (rank + 1) % ranks;
    origin[axis()] = start_of_part(end, rank, ranks) - first;
    end = start_of_part(end, rank + 1, ranks) - origin[axis()];
    grid.cells[axis()] = end + (neighbours[1] == nobody ? 0 : depth);
    grid.periodic[axis()] = false;
  }

  constexpr int axis() const { return whole.flat ? 1 : 2; }
  constexpr bool is_whole() const { return end - first == whole.cells[axis()]; }
  constexpr std::int64_t layer_cells() const { return whole.size() / whole.cells[axis()]; }

  /// Its own cells are consecutive in `grid`, and in the whole too.
  constexpr std::int64_t first_cell() const { return first * layer_cells(); }
  constexpr std::int64_t own_cells() const { return (end - first) * layer_cells(); }
  constexpr std::int64_t first_in_whole() const { return first_cell() + whole.index(origin); }

  /// These take a cell of `grid`.
  constexpr bool owns(Vec3<int> cell) const { return cell[axis()] >= first && cell[axis()] < end; }
  constexpr Vec3<int> in_whole(Vec3<int> cell) const { return whole.wrap(cell + origin); }

  /// The cell of `grid` for one of the whole, or else the nearest.
  constexpr Vec3<int> in_grid(Vec3<int> cell) const {
    int layer = cell[axis()] - origin[axis()];
    const int period = whole.periodic[axis()] ? whole.cells[axis()] : 0, count = grid.cells[axis()];
    if (layer < 0 || layer >= count) layer += layer < 0 ? period : -period;
    cell[axis()] = layer < 0 ? 0 : layer >= count ? count - 1 : layer;
    return cell;
  }
};

}  // namespace roil::fluid
