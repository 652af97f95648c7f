#pragma once

#include "roil/flow/lbm/fields/pack.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"
#include "roil/flow/lbm/fields/tiled_rows.hpp"

namespace roil::lbm {

/// A view of the moments after a collision that keeps no higher ones, so that every population
/// which leaves a cell can be rebuilt from them. A step reads `rows` and writes `next`.
template <int Size, class StoredType>
struct MomentField {
  using Stored = StoredType;
  using Real = Arithmetic<Stored>;
  static constexpr Stencil stencil{Size};
  static constexpr int dimensions = stencil.dimensions();
  static constexpr int values_per_cell = dimensions == 3 ? 10 : 6, buffers = 2;
  static constexpr bool stores_moments = true;
  /// Whether a call of `stream_collide` should take several layers along z.
  static constexpr bool marches = dimensions == 3;
  using Memory = TiledRows<Stored, values_per_cell>;

  Memory rows, next;

  static MomentField before_step(int step, Memory rows) {
    Memory other = rows;
    (step % 2 == 1 ? rows : other).data += rows.size();
    return {rows, other};
  }

  /// Calls `visit(moment, slot)` for each stored moment. A two-dimensional flow stores none that
  /// involves z.
  template <class Visit>
  ROIL_INLINE static void each_moment(Visit visit) {
    unrolled<values_per_cell>([&](auto k) ROIL_INLINED {
      constexpr int slot = decltype(k)::value;
      visit(values_per_cell == 10 ? slot : slot + (slot >= 3) + (slot >= 5), slot);
    });
  }

  /// Calls `visit(slot, stored)` for each stored moment of a cell.
  template <class Visit>
  ROIL_INLINE void each_value(Vec3<int> cell, Visit visit) const {
    Stored* first = rows.row(cell.y, cell.z) + Memory::start_of(cell.x);
    unrolled<values_per_cell>([&](auto k) ROIL_INLINED { visit(k, first[Memory::tile * k]); });
  }

  ROIL_INLINE Moments<Real> moments(Vec3<int> cell) const {
    const Stored* first = rows.row(cell.y, cell.z) + Memory::start_of(cell.x);
    Moments<Real> m{};
    each_moment([&](int which, int k) ROIL_INLINED { m[which] = decode(first[Memory::tile * k]); });
    return m;
  }

  /// The stored moments, in the order of `each_value`.
  ROIL_INLINE static void values_of(const Moments<Real>& m, Real* values) {
    each_moment([&](int which, int k) ROIL_INLINED { values[k] = m[which]; });
  }

  ROIL_INLINE Real outgoing(Vec3<int> cell, Vec3<int> c) const {
    return moments(cell).template population<Size>(c);
  }

  /// Collides a pack of cells, given the moments of their incoming populations, and stores the
  /// result at `target`.
  template <class T, class Operator>
  ROIL_INLINE static void collide(const Operator& collision, const StepParameters<Real>& params,
                                  Moments<T> sums, Vec3<int> cell, int last_type,
                                  std::uint32_t step, Stored* target) {
    using Values = Pack<T, Stored>;
    const CellParameters<T> local = params.template at<T>(cell, 1);
    params.record_velocity(cell, 1, sums, local, Real(1), last_type);
    collision.template collide<dimensions>(sums, local);
    const typename Values::Dithers dithers(params.global_index(cell), 1, step);
    each_moment([&](int which, int k) ROIL_INLINED {
      Values pack;
      pack.set(sums[which], dithers, k);
      store_streaming(pack, target + Memory::tile * k);
      if constexpr ((lane_count<T>) > 1) Memory::prefetch_on_cpu(target + Memory::tile * k);
    });
  }

  /// Streams and collides one pack of adjacent cells in each layer from `first_z` to `end_z`. Each
  /// layer is read once, and gives populations to the layer below, to itself and to the layer
  /// above. Their partial sums wait in registers.
  template <class T, class Operator>
  ROIL_INLINE void stream_collide(const Operator& collision, const StepParameters<Real>& params,
                                  int pack, int y, int first_z, int end_z) const {
    constexpr int lanes = lane_count<T>, reach = dimensions == 3 ? 1 : 0;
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
        sums = Moments<T>::template of<Size>(PlaneMoments<T>::of(lines[0]), level, rising[1]);
        level = PlaneMoments<T>::of(lines[1]);
        rising[1] = rising[0];
        rising[0] = PlaneMoments<T>::of(lines[2]);
        if (z <= first_z) continue;
      }

      collide(collision, params, sums, {x, y, z - reach}, CellTypes::bulk, step,
              sources[1] + (next.data - rows.data + (z - reach) * layer_length) + start[1]);
    }
  }

 private:
  /// Sums the populations that come from one row. The compiler drops the loads that none of them
  /// needs.
  template <int Cy, class T, int Layers>
  ROIL_INLINE static void sum_row(Stored* row, const unsigned (&start)[3],
                                  AxisSums<T> (&lines)[Layers][3]) {
    T own[moment::count];
    Real beside[moment::count][2];
    each_moment([&](int which, int k) ROIL_INLINED {
      Stored* values = row + Memory::tile * k;
      own[which] = Pack<T, Stored>::load(values + start[1]).widened();
      Memory::prefetch_on_cpu(values + start[1]);
      beside[which][0] = widen(values[start[0]]);
      beside[which][1] = widen(values[start[2]]);
    });
    const auto population = [&](auto neighbor) ROIL_INLINED {
      constexpr Vec3<int> c = neighbor_offset(decltype(neighbor)::value);
      Moments<T> source{};
      each_moment([&](int which, int /*k*/) ROIL_INLINED {
        source[which] = shift_lanes<neighbor_offset(decltype(neighbor)::value).x>(
            own[which], beside[which][c.x < 0]);
      });
      return source.template population<Size>(c, storage_unit<Stored>);
    };
    unrolled<Layers>([&](auto layer) ROIL_INLINED {
      lines[layer][Cy + 1] =
          AxisSums<T>::template along_x<Size, Cy, decltype(layer)::value - Layers / 2>(population);
    });
  }
};

}  // namespace roil::lbm
