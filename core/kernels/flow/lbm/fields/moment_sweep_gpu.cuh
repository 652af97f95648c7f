#pragma once

// The GPU's sweep over a field of moments. Each thread rebuilds the populations that come to its
// own cells, so threads exchange nothing.

#include "roil/flow/lbm/fields/moment_field.hpp"

namespace roil::lbm {

template <class Field, class Operator, class T>
class MomentMarch {
 public:
  using Real = typename Field::Real;
  using Stored = typename Field::Stored;

  /// Streams and collides one pack of adjacent cells in each layer from `first_z` to `end_z`. Each
  /// layer is read once, and gives populations to the layer below, to itself and to the layer
  /// above. Their partial sums wait in registers.
  ROIL_INLINE static void run(const Field& field, const Operator& collision,
                              const StepParameters<Real>& params, int pack, int y, int first_z,
                              int end_z) {
    const Memory &rows = field.rows, &next = field.next;
    constexpr int lanes = lane_count<T>, reach = Field::dimensions == 3 ? 1 : 0;
    const int x = pack * lanes, width = rows.packs() * lanes;
    const unsigned start[3] = {Memory::start_of(wrapped(x - 1, width)), Memory::start_of(x),
                               Memory::start_of(wrapped(x + lanes, width))};
    const auto step = static_cast<std::uint32_t>(params.step());

    // The rows from which the populations with c_y = -1, 0 and 1 come.
    Stored* sources[3];
    unrolled<3>([&](auto side) ROIL_INLINED {
      sources[side] = rows.row(wrapped(y + 1 - side, rows.cells.y), 0);
    });
    const std::int64_t layer_length = std::int64_t{rows.row_length()} * rows.cells.y;

    // The sums for c_z = 1 of the last two layers, the later first, and for c_z = 0 of the last.
    PlaneMoments<T> rising[2]{}, level{};
    for (int z = first_z - reach; z < end_z + reach; ++z) {
      if (z + 1 < end_z + reach) {
        Memory::template prefetch_on_gpu<lanes>(
            sources[1] + wrapped(z + 1, rows.cells.z) * layer_length, x);
      }
      AxisSums<T> lines[2 * reach + 1][3];
      unrolled<3>([&](auto side) ROIL_INLINED {
        sum_row<decltype(side)::value - 1>(sources[side] + wrapped(z, rows.cells.z) * layer_length,
                                           start, lines);
      });
      Moments<T> sums;
      if constexpr (reach == 0) {
        sums = Moments<T>::of(PlaneMoments<T>::of(lines[0]));
      } else {
        sums = Moments<T>::template of<size>(PlaneMoments<T>::of(lines[0]), level, rising[1]);
        level = PlaneMoments<T>::of(lines[1]);
        rising[1] = rising[0];
        rising[0] = PlaneMoments<T>::of(lines[2]);
        if (z <= first_z) continue;
      }

      Field::collide(collision, params, sums, {x, y, z - reach}, CellTypes::bulk, step,
                     sources[1] + (next.data - rows.data + (z - reach) * layer_length) + start[1]);
    }
  }

 private:
  static constexpr int size = Field::stencil.size;
  using Memory = typename Field::Memory;

  /// Sums the populations that come from one row. The compiler drops the loads that none of them
  /// needs.
  template <int Cy, int Layers>
  ROIL_INLINE static void sum_row(Stored* row, const unsigned (&start)[3],
                                  AxisSums<T> (&lines)[Layers][3]) {
    Moments<T> own{};
    Moments<Real> left{}, right{};
    Field::each_moment([&](int which, int k) ROIL_INLINED {
      Stored* values = row + Memory::tile * k;
      own[which] = Pack<T, Stored>::load(values + start[1]).widened();
      left[which] = widen(values[start[0]]);
      right[which] = widen(values[start[2]]);
    });
    const auto leaving = [](const auto& moments) ROIL_INLINED {
      return Operator::template populations<size>(moments, Cy, storage_unit<Stored>);
    };
    const auto from_own = leaving(own);
    const auto leftwards = from_own(-1), resting = from_own(0), rightwards = from_own(1);
    const auto from_left = leaving(left)(1), from_right = leaving(right)(-1);
    const auto population = [&](auto neighbor) ROIL_INLINED {
      constexpr Vec3<int> c = neighbor_offset(decltype(neighbor)::value);
      if constexpr (c.x == 0) {
        return resting(c.z);
      } else if constexpr (c.x < 0) {
        return shift_lanes<-1>(leftwards(c.z), from_right(c.z));
      } else {
        return shift_lanes<1>(rightwards(c.z), from_left(c.z));
      }
    };
    unrolled<Layers>([&](auto layer) ROIL_INLINED {
      lines[layer][Cy + 1] =
          AxisSums<T>::template along_x<size, Cy, decltype(layer)::value - Layers / 2>(population);
    });
  }
};

}  // namespace roil::lbm
