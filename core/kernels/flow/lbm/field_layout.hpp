#pragma once

#include "roil/flow/lbm/fields/sweep.hpp"
#include "roil/flow/lbm/setup/settings.hpp"

namespace roil::lbm {

/// The sizes of the field that a collision, a grid and a storage lead to.
struct FieldLayout {
  Stencil stencil{};
  int values_per_cell = 0, buffers = 0;
  int value_bytes;

  FieldLayout(const Settings& settings, Storage storage)
      : value_bytes(storage == Storage::half     ? 2
                    : storage == Storage::single ? 4
                                                 : 8) {
    with_scheme<float>(scheme_of(settings), [&](const auto& /*collision*/, auto type) {
      using Chosen = typename decltype(type)::type;
      stencil = Chosen::stencil;
      values_per_cell = Chosen::values_per_cell;
      buffers = Chosen::buffers;
    });
  }

  static Scheme scheme_of(const Settings& settings) {
    return {settings.collision.name,
            {settings.relaxation_time(), settings.reference_speed},
            settings.grid.flat};
  }

  /// In one buffer, and in a checkpoint.
  std::int64_t cell_bytes() const { return std::int64_t{values_per_cell} * value_bytes; }

  /// In all buffers, with rows padded to whole tiles.
  std::size_t stored_values(const Grid& grid) const {
    const std::size_t rows = grid.size() / grid.cells.x;
    return rows * round_up(grid.cells.x, tile_cells(value_bytes)) * values_per_cell * buffers;
  }

  /// The cells that a sweep takes at once, in rows of `row_cells`.
  int pack(bool on_gpu, int row_cells) const {
    return on_gpu ? gpu_pack(value_bytes * buffers) : cpu_pack(value_bytes == 8 ? 8 : 4, row_cells);
  }
};

}  // namespace roil::lbm
