#pragma once

#include "roil/flow/lbm/fields/pack.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"
#include "roil/flow/lbm/fields/tiled_rows.hpp"

namespace roil::lbm {

/// A view of the moments after a collision, from which its `Operator` rebuilds every population
/// that leaves a cell. A step reads `rows` and writes `next`.
template <int Size, class StoredType, class Operator>
struct MomentField {
  using Stored = StoredType;
  using Real = Arithmetic<Stored>;
  static constexpr Stencil stencil{Size};
  static constexpr int dimensions = stencil.dimensions();
  static constexpr int values_per_cell = dimensions == 3 ? 10 : 6, buffers = 2;
  static constexpr bool stores_moments = true;
  /// Whether a GPU thread takes several layers along z.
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
    return Operator::template populations<Size>(moments(cell), c.y, 1)(c.x)(c.z);
  }

  /// Collides a pack of cells, given the moments of their incoming populations, and stores the
  /// result at `target`.
  template <class T>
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
    });
  }
};

}  // namespace roil::lbm
