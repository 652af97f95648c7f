#pragma once

// The memory layout of a field.

#include <cstddef>
#include <cstdint>

#include "roil/device/portable.hpp"
#include "roil/device/rounding.hpp"
#include "roil/model/vec3.hpp"

namespace roil::lbm {

/// The cells in a tile. One value of each fills whole cache lines of a GPU.
constexpr int tile_cells(int value_bytes) { return value_bytes == 2 ? 64 : 32; }

/// A view of `Count` values per cell, laid out as [z][y][tile][value][position in the tile], so
/// that the distances between a cell's values are compile-time constants. Each row is padded to
/// whole packs.
template <class Stored, int Count>
struct TiledRows {
  static constexpr int tile = tile_cells(sizeof(Stored));

  Stored* data;
  Vec3<int> cells;
  /// The cells that a sweep takes at once.
  int pack;

  ROIL_INLINE int packs() const { return ceil_div(cells.x, pack); }
  ROIL_INLINE int row_length() const { return ceil_div(cells.x, tile) * tile * Count; }
  std::size_t size() const { return std::size_t{1} * row_length() * cells.y * cells.z; }

  ROIL_INLINE Stored* row(int y, int z) const {
    return data + (std::int64_t{z} * cells.y + y) * row_length();
  }
  /// The offset within a row of the first value at this position.
  ROIL_INLINE static unsigned start_of(unsigned position) {
    return position / tile * (tile * Count) + position % tile;
  }

  /// Prefetches the same value two tiles ahead into the L2 cache. The hardware prefetcher can't
  /// follow so many strided streams.
  ROIL_INLINE static void prefetch_on_cpu([[maybe_unused]] const Stored* value) {
#ifndef __CUDA_ARCH__
    __builtin_prefetch(value + 2 * tile * Count, 0, 2);
#endif
  }

  /// Prefetches the tile at `position` into the L2 cache. The threads whose packs of `Cells` make
  /// up the tile each take a share of its lines.
  template <int Cells>
  ROIL_INLINE static void prefetch_on_gpu([[maybe_unused]] const Stored* row,
                                          [[maybe_unused]] unsigned position) {
#ifdef __CUDA_ARCH__
    constexpr int line = 128 / sizeof(Stored), threads = tile / Cells;
    const unsigned share = position % tile / Cells * line;
    row += start_of(position - position % tile) + share;
    ROIL_UNROLL
    for (int first = 0; first < tile * Count; first += threads * line) {
      if (first + share < tile * Count) asm volatile("prefetch.global.L2 [%0];" ::"l"(row + first));
    }
#endif
  }
};

/// Wraps an index that is at most one period out of range.
ROIL_INLINE int wrapped(int index, int period) {
  return index < 0 ? index + period : index >= period ? index - period : index;
}

}  // namespace roil::lbm
