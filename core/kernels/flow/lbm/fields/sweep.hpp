#pragma once

// The sweep streams and collides every cell in one pass. It treats the grid as periodic along all
// axes and as free of bodies, so it reads no flags; the links put the boundary cells right.

#include <functional>

#include "roil/device/stream.hpp"
#include "roil/flow/lbm/fields/scheme.hpp"

namespace roil::lbm {

/// The cells that a GPU thread takes at once, by the bytes of a value in all buffers. Tuned on an
/// H100.
constexpr int gpu_pack(std::size_t bytes) { return bytes >= 8 ? 2 : 4; }
/// The same for this CPU, which also depends on the cells in a row.
int cpu_pack(std::size_t real_bytes, int row_cells);

/// The rows that a sweep updates.
struct SweepRange {
  int first_y, end_y, first_z, end_z;
};

template <class Stored>
struct Sweep {
  Scheme scheme;
  /// The field's memory, and the cells in one of its packs.
  Stored* data;
  int pack;
  StepParameters<Arithmetic<Stored>> params;
  SweepRange range;

  /// Calls `launch(field, collision_operator, params, range)`.
  template <class Launch>
  void dispatch(Launch launch) const {
    with_scheme<Stored>(scheme, [&](const auto& collision, auto type) {
      using Field = typename decltype(type)::type;
      launch(Field::before_step(params.step_in_batch, {data, params.grid.cells, pack}), collision,
             params, range);
    });
  }
};

/// Called as `(y, z, f)` before a row of a field of moments collides. It may replace any f[i][x],
/// the population that has come to cell x in direction i.
template <class Real>
using CorrectRow = std::function<void(int, int, Real* const*)>;

template <class Stored>
void sweep_on_cpu(const Sweep<Stored>& sweep, const CorrectRow<Arithmetic<Stored>>& correct_row);
template <class Stored>
void sweep_on_gpu(Stream& stream, const Sweep<Stored>& sweep);

}  // namespace roil::lbm
