#pragma once

#include "roil/flow/lbm/fields/pack.hpp"
#include "roil/flow/lbm/fields/step_parameters.hpp"
#include "roil/flow/lbm/fields/tiled_rows.hpp"

namespace roil::lbm {

/// A view of populations that stream in place, by the AA pattern (Bailey et al., ICPP 2009, 550).
/// Before an even step, the populations that leave a cell lie in that cell, each in the slot of the
/// opposite direction. Before an odd step they lie in the cells that they go to.
///
/// A row is cut into as many equal segments as a pack has cells, and a pack holds one cell of each
/// segment. The neighbours of a pack along x are then a whole pack too, so every access is aligned.
template <int Size, class StoredType>
struct PopulationField {
  using Stored = StoredType;
  using Real = Arithmetic<Stored>;
  using Memory = TiledRows<Stored, Size>;
  static constexpr Stencil stencil{Size};
  static constexpr int values_per_cell = Size, buffers = 1;
  static constexpr bool stores_moments = false, marches = false;

  Memory rows;
  /// Whether the next step is an odd one.
  bool odd;

  static PopulationField before_step(int step, Memory rows) { return {rows, step % 2 == 1}; }

  /// Where the population lies that leaves `cell` with velocity c. The cell may be a neighbour just
  /// outside the grid.
  ROIL_INLINE Stored& slot(Vec3<int> cell, Vec3<int> c) const {
    if (odd) cell += c;
    return row_at(cell.y,
                  cell.z)[start_at(cell.x) + Memory::tile * Stencil{Size}.direction(odd ? c : -c)];
  }

  ROIL_INLINE Real outgoing(Vec3<int> cell, Vec3<int> c) const { return decode(slot(cell, c)); }

  /// Calls `visit(i, stored)` with the slot of each population i that leaves a cell.
  template <class Visit>
  ROIL_INLINE void each_value(Vec3<int> cell, Visit visit) const {
    // Calling `slot` for each would repeat its division, and take several times as long to compile.
    const int reach = odd ? 1 : 0;
    unsigned start[3];
    Stored* row[3][3];
    unrolled<3>([&](auto a) ROIL_INLINED {
      start[a] = start_at(cell.x + reach * (a - 1));
      unrolled<3>([&](auto b) ROIL_INLINED {
        row[a][b] = row_at(cell.y + reach * (a - 1), cell.z + reach * (b - 1));
      });
    });
    unrolled<Size>([&](auto index) ROIL_INLINED {
      constexpr int i = decltype(index)::value;
      constexpr Vec3<int> c = Stencil{Size}.velocity(i);
      visit(i, row[c.y + 1][c.z + 1][start[c.x + 1] + Memory::tile * (odd ? i : Size - 1 - i)]);
    });
  }

  ROIL_INLINE Moments<Real> moments(Vec3<int> cell) const {
    Real f[Size];
    each_value(cell, [&](int i, Stored stored) ROIL_INLINED { f[i] = decode(stored); });
    return Moments<Real>::of(f);
  }

  /// The populations that have these moments, in the order of `each_value`.
  ROIL_INLINE static void values_of(const Moments<Real>& m, Real* values) {
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr Vec3<int> c = Stencil{Size}.velocity(decltype(i)::value);
      values[i] = m.template population<Size>(c);
    });
  }

  /// Streams and collides one pack of `Cells` cells, in arithmetic of type T.
  ///
  /// Each population is stored where its opposite was loaded from. An even step reads every
  /// population as its opposite, which mirrors the velocity; with the force mirrored too, the
  /// collision is the same.
  template <class T, int Cells = lane_count<T>, class Operator>
  ROIL_INLINE void stream_collide(const Operator& collision, const StepParameters<Real>& params,
                                  int pack, int y, int z) const {
    using Values = Pack<T, Stored, Cells>;
    const int packs = rows.packs(), reach = odd ? 0 : 1;
    // At the end of a segment, a cell's neighbour is in the next lane.
    const bool rotates[3] = {reach == 1 && pack == 0, false, reach == 1 && pack == packs - 1};
    unsigned start[3];
    Stored* row[3][3];
    unrolled<3>([&](auto a) ROIL_INLINED {
      start[a] = Memory::start_of(wrapped(pack + reach * (a - 1), packs) * Cells);
      unrolled<3>([&](auto b) ROIL_INLINED {
        row[a][b] = rows.row(wrapped(y + reach * (a - 1), rows.cells.y),
                             wrapped(z + reach * (b - 1), rows.cells.z));
      });
    });
    const auto address = [&](auto i) ROIL_INLINED {
      constexpr Vec3<int> c = Stencil{Size}.velocity(decltype(i)::value);
      return row[c.y + 1][c.z + 1] + start[c.x + 1] + Memory::tile * i;
    };

    Values packed[Size];
    unrolled<Size>([&](auto i) ROIL_INLINED {
      packed[i] = Values::load(address(i));
      Memory::prefetch_on_cpu(address(i));
    });
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr int x = Stencil{Size}.velocity(decltype(i)::value).x;
      if constexpr (x != 0) packed[i].template rotate_if<x>(rotates[x + 1]);
    });

    const Real sign = odd ? 1 : -1;
    const auto step = static_cast<std::uint32_t>(params.step());
    unrolled<Cells / lane_count<T>>([&](auto unit) ROIL_INLINED {
      constexpr int first = decltype(unit)::value * lane_count<T>;
      const Vec3<int> cell{pack + first * packs, y, z};
      T f[Size];
      unrolled<Size>([&](auto i)
                         ROIL_INLINED { f[i] = packed[i].widened(first) * storage_unit<Stored>; });
      CellParameters<T> local = params.template at<T>(cell, packs);
      unrolled<3>([&](auto axis) ROIL_INLINED { local.force[axis] *= sign; });
      const Moments<T> before = Moments<T>::of(f);
      params.record_velocity(cell, packs, before, local, sign, CellTypes::boundary);
      collision.collide(f, before, local);

      const typename Values::Dithers dithers(params.global_index(cell), packs, step);
      unrolled<Size>([&](auto i)
                         ROIL_INLINED { packed[i].set(f[Size - 1 - i], dithers, i, first); });
    });

    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr int x = Stencil{Size}.velocity(decltype(i)::value).x;
      if constexpr (x != 0) packed[i].template rotate_if<-x>(rotates[x + 1]);
      packed[i].store(address(i));
    });
  }

 private:
  ROIL_INLINE Stored* row_at(int y, int z) const {
    return rows.row(wrapped(y, rows.cells.y), wrapped(z, rows.cells.z));
  }

  /// The offset within a row of the first value of the cell at x.
  ROIL_INLINE unsigned start_at(int x) const {
    const int packs = rows.packs();
    x = wrapped(x, packs * rows.pack);
    const int segment = x / packs;
    return Memory::start_of((x - segment * packs) * rows.pack + segment);
  }
};

}  // namespace roil::lbm
