#include <algorithm>

#include "roil/device/loops/vector_widths.hpp"
#include "roil/flow/lbm/fields/cpu_pack.hpp"
#include "roil/flow/lbm/fields/sweep.hpp"

namespace roil::lbm {
namespace {

constexpr int vector_bytes = 32, avx512_lanes = 16;

template <int Count, class Field, class Operator, class Real>
ROIL_INLINE void sweep_packs(const Field& field, const Operator& collision,
                             const StepParameters<Real>& params, int y, int z, int end_z) {
  for (int pack = 0, packs = field.rows.packs(); pack < packs; ++pack) {
    field.template stream_collide<typename VectorOf<Real, Count>::Type>(collision, params, pack, y,
                                                                        z, end_z);
  }
}

/// The arguments are copies, so that the compiler knows that no store to the field changes them.
template <class Field, class Operator, class Real>
ROIL_FOR_AVX2_TOO void sweep_row(const Field field, const Operator collision,
                                 const StepParameters<Real> params, int y, int z, int end_z) {
  sweep_packs<vector_bytes / sizeof(Real)>(field, collision, params, y, z, end_z);
}

template <class Field, class Operator, class Real>
ROIL_FOR_AVX512 void sweep_row_avx512(const Field field, const Operator collision,
                                      const StepParameters<Real> params, int y, int z, int end_z) {
  if constexpr (std::is_same_v<Real, float>)
    sweep_packs<avx512_lanes>(field, collision, params, y, z, end_z);
}

template <class Field, class Operator, class Real>
void sweep_rows(const Field& field, const Operator& collision, const StepParameters<Real>& params,
                SweepRange range) {
  constexpr int depth = Field::marches ? 16 : 1;
#pragma omp parallel for collapse(2) schedule(static) if (params.grid.size() > 2048)
  for (int z = range.first_z; z < range.end_z; z += depth) {
    for (int y = range.first_y; y < range.end_y; ++y) {
      const int end_z = std::min(z + depth, range.end_z);
      if (field.rows.pack == avx512_lanes) {
        sweep_row_avx512(field, collision, params, y, z, end_z);
      } else {
        sweep_row(field, collision, params, y, z, end_z);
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
void sweep_on_cpu(const Sweep<Stored>& sweep) {
  sweep.dispatch([](const auto&... arguments) { sweep_rows(arguments...); });
}

template void sweep_on_cpu(const Sweep<Half>&);
template void sweep_on_cpu(const Sweep<float>&);
template void sweep_on_cpu(const Sweep<double>&);

}  // namespace roil::lbm
