#pragma once

// The slab decomposition of a grid over MPI ranks.

#include <cstdint>

#include "roil/model/geometry/grid.hpp"

namespace roil::fluid {

/// The first item of part number `part`, when `total` items are split into nearly equal `parts`.
constexpr int start_of_part(int total, int part, int parts) {
  return static_cast<int>(std::int64_t{total} * part / parts);
}

/// One rank's layers of a grid, which is cut across z, or across y if it is flat. Towards each
/// neighbouring rank the slab has ghost layers, which copy that neighbour's nearest layers. A
/// single rank has the global grid and no ghost layers.
struct Slab {
  /// The number of ghost layers on a side, which is also the fewest layers that a rank may own.
  static constexpr int ghost_layers = 2;
  static constexpr int no_rank = -1;

  Grid global;
  /// The local grid: the owned layers and the ghost layers.
  Grid grid;
  /// The global cell that is the local grid's cell (0, 0, 0).
  Vec3<int> origin{};
  /// The owned layers are [first, end) of the local grid.
  int first = 0, end;
  /// The ranks below and above.
  int neighbours[2] = {no_rank, no_rank};

  constexpr explicit Slab(const Grid& global_grid, int rank = 0, int ranks = 1)
      : global(global_grid), grid(global_grid), end(global_grid.cells[axis()]) {
    if (ranks == 1) return;
    const bool is_ring = global.periodic[axis()];
    if (is_ring || rank > 0) neighbours[0] = (rank + ranks - 1) % ranks, first = ghost_layers;
    if (is_ring || rank + 1 < ranks) neighbours[1] = (rank + 1) % ranks;
    origin[axis()] = start_of_part(end, rank, ranks) - first;
    end = start_of_part(end, rank + 1, ranks) - origin[axis()];
    grid.cells[axis()] = end + (neighbours[1] == no_rank ? 0 : ghost_layers);
    grid.periodic[axis()] = false;
  }

  constexpr int axis() const { return global.flat ? 1 : 2; }
  /// Whether this rank owns all cells.
  constexpr bool is_global() const { return end - first == global.cells[axis()]; }
  constexpr std::int64_t layer_cells() const { return global.size() / global.cells[axis()]; }

  /// The owned cells have consecutive indices: from `first_cell` in the local grid, and from
  /// `first_global_cell` in the global grid.
  constexpr std::int64_t first_cell() const { return first * layer_cells(); }
  constexpr std::int64_t owned_cells() const { return (end - first) * layer_cells(); }
  constexpr std::int64_t first_global_cell() const { return first_cell() + global.index(origin); }

  constexpr bool owns(Vec3<int> local) const {
    return local[axis()] >= first && local[axis()] < end;
  }
  constexpr Vec3<int> to_global(Vec3<int> local) const { return global.wrap(local + origin); }

  /// The local cell for a global `cell`. One that lies outside the slab is clamped to the slab.
  constexpr Vec3<int> to_local(Vec3<int> cell) const {
    int layer = cell[axis()] - origin[axis()];
    const int period = global.periodic[axis()] ? global.cells[axis()] : 0;
    const int count = grid.cells[axis()];
    if (layer < 0 || layer >= count) layer += layer < 0 ? period : -period;
    cell[axis()] = layer < 0 ? 0 : layer >= count ? count - 1 : layer;
    return cell;
  }
};

}  // namespace roil::fluid
