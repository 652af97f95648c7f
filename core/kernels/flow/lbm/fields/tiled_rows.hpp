#pragma once

#include "roil/device/launch.hpp"
#include "roil/device/rounding.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"
#include "roil/flow/lbm/fields/storage.hpp"

namespace roil::lbm {

/// The cells in a tile, which fill whole cache lines of a GPU.
constexpr int row_tile(int value_bytes) { return value_bytes == 2 ? 64 : 32; }

/// Memory for `Count` values a cell, as [z][y][tile][value][place in the tile], so that a cell's
/// values lie at constant distances.
///
/// A step treats the rows as periodic along all axes and as free of bodies; links then put the
/// edges right. A row's `width` is the grid's, padded to whole packs.
template <class Stored, int Count>
struct Rows {
  static constexpr int tile = row_tile(sizeof(Stored));

  Stored* data;
  Vec3<int> cells;
  int pack;

  ROIL_INLINE int packs() const { return ceil_div(cells.x, pack); }
  ROIL_INLINE int row_length() const { return ceil_div(cells.x, tile) * tile * Count; }
  std::size_t size() const { return std::size_t{1} * row_length() * cells.y * cells.z; }

  ROIL_INLINE Stored* row(int y, int z) const {
    return data + (std::int64_t{z} * cells.y + y) * row_length();
  }
  /// Where in a row the first value at a place lies.
  ROIL_INLINE static unsigned start_of(unsigned place) {
    return place / tile * (tile * Count) + place % tile;
  }

  /// Calls the value two tiles on into a CPU's second cache. It can't foresee such strides itself.
  ROIL_INLINE static void prefetch_next([[maybe_unused]] const Stored* value) {
#ifndef __CUDA_ARCH__
    __builtin_prefetch(value + 2 * tile * Count, 0, 2);
#endif
  }

  /// The GPU threads whose packs make up a tile call its cache lines in, each its own share.
  template <int Cells>
  ROIL_INLINE static void prefetch([[maybe_unused]] const Stored* row,
                                   [[maybe_unused]] unsigned place) {
#ifdef __CUDA_ARCH__
    constexpr int line = 128 / sizeof(Stored), threads = tile / Cells;
    const unsigned own = place % tile / Cells * line;
    row += start_of(place - place % tile) + own;
    ROIL_UNROLL
    for (int first = 0; first < tile * Count; first += threads * line) {
      if (first + own < tile * Count) asm volatile("prefetch.global.L2 [%0];" ::"l"(row + first));
    }
#endif
  }
};

ROIL_INLINE int wrapped(int index, int period) {
  return index < 0 ? index + period : index >= period ? index - period : index;
}

}  // namespace roil::lbm
