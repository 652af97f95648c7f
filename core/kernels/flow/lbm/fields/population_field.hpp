#pragma once

#include "roil/flow/lbm/fields/tiled_rows.hpp"

namespace roil::lbm {

/// Populations that stream in place, by the AA pattern (Bailey et al., ICPP 2009, 550). Before an
/// even step, those that leave a cell lie in that cell, each under its opposite's name. Before an
/// odd one, they lie in the cells that they go to.
///
/// A row is cut into as many equal stretches as a pack has cells, and a pack holds one cell of
/// each. A cell's neighbours along x then make whole packs too, so that every access is aligned.
template <class Collision, int Size, class StoredType>
struct PopulationField {
  using Stored = StoredType;
  using Real = Arithmetic<Stored>;
  using Memory = Rows<Stored, Size>;
  static constexpr Lattice lattice{Size};
  static constexpr int count = Size, buffers = 1;

  Memory rows;
  bool odd;

  static PopulationField before(int offset, Memory rows) { return {rows, offset % 2 == 1}; }

  /// The cell may lie one step outside.
  ROIL_INLINE Stored& slot(Vec3<int> cell, Vec3<int> step) const {
    if (odd) cell += step;
    const int packs = rows.packs(), x = wrapped(cell.x, packs * rows.pack), stretch = x / packs;
    return rows.row(
        wrapped(cell.y, rows.cells.y),
        wrapped(cell.z,
                rows.cells.z))[Memory::start_of((x - stretch * packs) * rows.pack + stretch) +
                               Memory::tile * Lattice{Size}.direction(odd ? step : -step)];
  }

  ROIL_INLINE Real leaving(Vec3<int> cell, Vec3<int> step) const {
    return decode(slot(cell, step));
  }

  /// Calls `visit(k, stored)` for each of a cell's values, in an order that is the same on any
  /// device.
  template <class Visit>
  ROIL_INLINE void each_value(Vec3<int> cell, Visit visit) const {
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr Vec3<int> step = Lattice{Size}.step(decltype(i)::value);
      visit(i, slot(cell, step));
    });
  }

  ROIL_INLINE Moments<Real> moments(Vec3<int> cell) const {
    Real f[Size];
    each_value(cell, [&](int i, Stored stored) ROIL_INLINED { f[i] = decode(stored); });
    return Moments<Real>::of(f);
  }

  /// The values, in the order of `each_value`, that have these moments.
  ROIL_INLINE static void values_of(const Moments<Real>& m, Real* values) {
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr Vec3<int> step = Lattice{Size}.step(decltype(i)::value);
      values[i] = m.template population<Size>(step);
    });
  }

  static constexpr bool marches = false;

  /// Streams and collides one pack, in arithmetic of type T.
  ///
  /// Each value goes back to where its opposite came from. An even step so reads all populations
  /// under their opposites' names, which is the same collision in a mirror.
  template <class T, int Cells = lanes_of<T>>
  ROIL_INLINE void advance(const Conditions<Real>& given, int pack, int y, int z,
                           int /*end*/) const {
    using Values = Pack<T, Stored, Cells>;
    const int packs = rows.packs(), reach = odd ? 0 : 1;
    // Past the end of its stretch, a cell's neighbour is in the next lane.
    const bool turns[3] = {reach == 1 && pack == 0, false, reach == 1 && pack == packs - 1};
    unsigned start[3];
    Stored* row[3][3];
    unrolled<3>([&](auto a) ROIL_INLINED {
      start[a] = Memory::start_of(wrapped(pack + reach * (a - 1), packs) * Cells);
      unrolled<3>([&](auto b) ROIL_INLINED {
        row[a][b] = rows.row(wrapped(y + reach * (a - 1), rows.cells.y),
                             wrapped(z + reach * (b - 1), rows.cells.z));
      });
    });
    const auto place = [&](auto i) ROIL_INLINED {
      constexpr Vec3<int> c = Lattice{Size}.step(decltype(i)::value);
      return row[c.y + 1][c.z + 1] + start[c.x + 1] + Memory::tile * i;
    };

    Values held[Size];
    unrolled<Size>([&](auto i) ROIL_INLINED {
      held[i] = Values::load(place(i));
      Memory::prefetch_next(place(i));
    });
    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr int x = Lattice{Size}.step(decltype(i)::value).x;
      if constexpr (x != 0) held[i].template turn_if<x>(turns[x + 1]);
    });

    const Real sign = odd ? 1 : -1;
    const auto step = static_cast<std::uint32_t>(given.step());
    unrolled<Cells / lanes_of<T>>([&](auto unit) ROIL_INLINED {
      constexpr int first = decltype(unit)::value * lanes_of<T>;
      const Vec3<int> cell{pack + first * packs, y, z};
      T f[Size];
      unrolled<Size>([&](auto i) ROIL_INLINED { f[i] = held[i].widened(first) * unit_of<Stored>; });
      Surroundings<T> around = given.template around<T>(cell, packs);
      unrolled<3>([&](auto axis) ROIL_INLINED { around.force[axis] *= sign; });
      const Moments<T> before = Moments<T>::of(f);
      given.report(cell, packs, before, around, sign, Kinds::edge);
      Collision::collide(f, before, around);

      const typename Values::Dithers dithers(given.short_index(cell), packs, step);
      unrolled<Size>([&](auto i) ROIL_INLINED { held[i].set(f[Size - 1 - i], dithers, i, first); });
    });

    unrolled<Size>([&](auto i) ROIL_INLINED {
      constexpr int x = Lattice{Size}.step(decltype(i)::value).x;
      if constexpr (x != 0) held[i].template turn_if<-x>(turns[x + 1]);
      held[i].store(place(i));
    });
  }
};

}  // namespace roil::lbm
