#include <algorithm>

#include "roil/device/loops/vector_widths.hpp"
#include "roil/flow/lbm/fields/cpu_pack.hpp"
#include "roil/flow/lbm/fields/sweep.hpp"

namespace roil::lbm {
namespace {

constexpr int vector_bytes = 32, wide_lanes = 16;

template <int Count, class Field, class Real>
ROIL_INLINE void sweep_packs(const Field& field, const Conditions<Real>& given, int y, int z,
                             int end) {
  for (int pack = 0, packs = field.rows.packs(); pack < packs; ++pack) {
    field.template advance<typename VectorOf<Real, Count>::Type>(given, pack, y, z, end);
  }
}

template <class Field, class Real>
ROIL_FOR_AVX2_TOO void sweep_row(const Field field, const Conditions<Real> given, int y, int z,
                                 int end) {
  sweep_packs<vector_bytes / sizeof(Real)>(field, given, y, z, end);
}

template <class Field, class Real>
ROIL_FOR_AVX512 void sweep_row_widely(const Field field, const Conditions<Real> given, int y, int z,
                                      int end) {
  if constexpr (std::is_same_v<Real, float>) sweep_packs<wide_lanes>(field, given, y, z, end);
}

template <class Field, class Real>
void sweep_rows(const Field& field, const Conditions<Real>& given, Window window) {
  constexpr int depth = Field::marches ? 16 : 1;
#pragma omp parallel for collapse(2) schedule(static) if (given.grid.size() > 2048)
  for (int z = window.first_z; z < window.end_z; z += depth) {
    for (int y = window.first_y; y < window.end_y; ++y) {
      const int end = std::min(z + depth, window.end_z);
      if (field.rows.pack == wide_lanes) {
        sweep_row_widely(field, given, y, z, end);
      } else {
        sweep_row(field, given, y, z, end);
      }
    }
  }
}

}  // namespace

int cpu_pack(std::size_t real_bytes, int row_cells) {
  // A short row would be mostly padding.
  const bool is_wide =
      ROIL_HAS_AVX512() && real_bytes == sizeof(float) && row_cells >= 3 * wide_lanes;
  return is_wide ? wide_lanes : static_cast<int>(vector_bytes / real_bytes);
}

template <class Stored>
void sweep_on_cpu(const AnyField<Stored>& field, const Conditions<Arithmetic<Stored>>& given,
                  Window window) {
  std::visit([&](const auto& chosen) { sweep_rows(chosen, given, window); }, field);
}

template void sweep_on_cpu<Half>(const AnyField<Half>&, const Conditions<float>&, Window);
template void sweep_on_cpu<float>(const AnyField<float>&, const Conditions<float>&, Window);
template void sweep_on_cpu<double>(const AnyField<double>&, const Conditions<double>&, Window);

}  // namespace roil::lbm
