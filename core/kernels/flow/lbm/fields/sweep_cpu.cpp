#include <algorithm>
#include <numeric>
#include <vector>

#include <omp.h>

#include "roil/device/loops/vector_widths.hpp"
#include "roil/flow/lbm/fields/cpu_pack.hpp"
#include "roil/flow/lbm/fields/moment_sweep_cpu.hpp"
#include "roil/flow/lbm/fields/sweep.hpp"

namespace roil::lbm {
namespace {

constexpr int vector_bytes = 32, avx512_lanes = 16;

template <int Count, class Field, class Operator, class Real>
ROIL_INLINE void sweep_packs(const Field& field, const Operator& collision,
                             const StepParameters<Real>& params, SweepRange part,
                             const CorrectRow<Real>& correct_row) {
  using Vector = typename VectorOf<Real, Count>::Type;
  if constexpr (Field::stores_moments) {
    thread_local std::vector<Real> scratch;
    MomentSweep<Field, Operator, Vector>(field, part, scratch).run(collision, params, correct_row);
  } else {
    for (int pack = 0, packs = field.rows.packs(); pack < packs; ++pack)
      field.template stream_collide<Vector>(collision, params, pack, part.first_y, part.first_z);
  }
}

/// The arguments are copies, so that the compiler knows that no store to the field changes them.
template <class Field, class Operator, class Real>
ROIL_FOR_AVX2_TOO void sweep_part(const Field field, const Operator collision,
                                  const StepParameters<Real> params, SweepRange part,
                                  const CorrectRow<Real>& correct_row) {
  sweep_packs<vector_bytes / sizeof(Real)>(field, collision, params, part, correct_row);
}

template <class Field, class Operator, class Real>
ROIL_FOR_AVX512 void sweep_part_avx512(const Field field, const Operator collision,
                                       const StepParameters<Real> params, SweepRange part,
                                       const CorrectRow<Real>& correct_row) {
  if constexpr (std::is_same_v<Real, float>)
    sweep_packs<avx512_lanes>(field, collision, params, part, correct_row);
}

struct PartShape {
  int rows, layers;
};

/// Populations are swept row by row. A part of a field of moments has a halo to rebuild, so it is
/// as large as a core's cache allows, and as leaves work for each thread.
template <class Field>
PartShape part_shape(const Field& field, SweepRange range, int threads) {
  if (!Field::stores_moments) return {1, 1};
  const int rows = range.end_y - range.first_y, layers = range.end_z - range.first_z;
  if (Field::stencil.dimensions() == 2) return {ceil_div(rows, threads), 1};
  constexpr int cache_bytes = 1 << 20;
  const int row_bytes = field.rows.cells.x * Field::stencil.size * sizeof(typename Field::Real);
  const int bands = ceil_div(rows, std::max(cache_bytes / row_bytes, 6));
  return {ceil_div(rows, bands), ceil_div(layers, threads / std::gcd(bands, threads))};
}

template <class Field, class Operator, class Real>
void sweep_rows(const Field& field, const Operator& collision, const StepParameters<Real>& params,
                SweepRange range, const CorrectRow<Real>& correct_row) {
  const int threads = params.grid.size() > 2048 ? omp_get_max_threads() : 1;
  const PartShape shape = part_shape(field, range, threads);
#pragma omp parallel for collapse(2) schedule(static) if (threads > 1)
  for (int z = range.first_z; z < range.end_z; z += shape.layers) {
    for (int y = range.first_y; y < range.end_y; y += shape.rows) {
      const SweepRange part{y, std::min(y + shape.rows, range.end_y), z,
                            std::min(z + shape.layers, range.end_z)};
      if (field.rows.pack == avx512_lanes) {
        sweep_part_avx512(field, collision, params, part, correct_row);
      } else {
        sweep_part(field, collision, params, part, correct_row);
      }
    }
  }
}

}  // namespace

int cpu_pack(std::size_t real_bytes, int row_cells) {
  // With AVX-512, a short row would be mostly padding.
  const bool is_wide =
      ROIL_HAS_AVX512() && real_bytes == sizeof(float) && row_cells >= 3 * avx512_lanes;
  return is_wide ? avx512_lanes : static_cast<int>(vector_bytes / real_bytes);
}

template <class Stored>
void sweep_on_cpu(const Sweep<Stored>& sweep, const CorrectRow<Arithmetic<Stored>>& correct_row) {
  sweep.dispatch([&](const auto&... arguments) { sweep_rows(arguments..., correct_row); });
}

template void sweep_on_cpu(const Sweep<Half>&, const CorrectRow<float>&);
template void sweep_on_cpu(const Sweep<float>&, const CorrectRow<float>&);
template void sweep_on_cpu(const Sweep<double>&, const CorrectRow<double>&);

}  // namespace roil::lbm
