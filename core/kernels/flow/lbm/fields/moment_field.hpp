#pragma once

#include "roil/flow/lbm/fields/tiled_rows.hpp"

namespace roil::lbm {

/// The moments after a regularised collision, from which each population that leaves a cell
/// follows. A step reads one buffer and writes the other.
template <int Size, class StoredType>
struct MomentField {
  using Stored = StoredType;
  using Real = Arithmetic<Stored>;
  static constexpr Lattice lattice{Size};
  static constexpr int dimensions = lattice.dimensions();
  static constexpr int count = dimensions == 3 ? 10 : 6, buffers = 2;
  using Memory = Rows<Stored, count>;

  Memory rows, next;

  static MomentField before(int offset, Memory rows) {
    Memory other = rows;
    (offset % 2 == 1 ? rows : other).data += rows.size();
    return {rows, other};
  }

  /// Calls `visit(moment, k)` for each moment that is stored, with its place among those.
  template <class Visit>
  ROIL_INLINE static void each_moment(Visit visit) {
    unrolled<count>([&](auto k) ROIL_INLINED {
      constexpr int place = decltype(k)::value;
      visit(count == 10 ? place : place + (place >= 3) + (place >= 5), place);
    });
  }

  template <class Visit>
  ROIL_INLINE void each_value(Vec3<int> cell, Visit visit) const {
    Stored* first = rows.row(cell.y, cell.z) + Memory::start_of(cell.x);
    unrolled<count>([&](auto k) ROIL_INLINED { visit(k, first[Memory::tile * k]); });
  }

  ROIL_INLINE Moments<Real> moments(Vec3<int> cell) const {
    const Stored* first = rows.row(cell.y, cell.z) + Memory::start_of(cell.x);
    Moments<Real> m{};
    each_moment([&](int which, int k) ROIL_INLINED { m[which] = decode(first[Memory::tile * k]); });
    return m;
  }

  ROIL_INLINE static void values_of(const Moments<Real>& m, Real* values) {
    each_moment([&](int which, int k) ROIL_INLINED { values[k] = m[which]; });
  }

  ROIL_INLINE Real leaving(Vec3<int> cell, Vec3<int> step) const {
    return moments(cell).template population<Size>(step);
  }

  /// Collides the populations that have been summed for a pack, and stores it at `target`.
  template <class T>
  ROIL_INLINE static void collide(const Conditions<Real>& given, Moments<T> sums, Vec3<int> cell,
                                  int last_kind, std::uint32_t step, Stored* target) {
    using Values = Pack<T, Stored>;
    const Surroundings<T> around = given.template around<T>(cell, 1);
    given.report(cell, 1, sums, around, Real(1), last_kind);
    collide_regularized<dimensions>(sums, around);
    const typename Values::Dithers dithers(given.short_index(cell), 1, step);
    each_moment([&](int which, int k) ROIL_INLINED {
      Values pack;
      pack.set(sums[which], dithers, k);
      store_once(pack, target + Memory::tile * k);
      if constexpr (lanes_of < T >> 1) Memory::prefetch_next(target + Memory::tile * k);
    });
  }

  /// Whether one call of `advance` should take several layers along z.
  static constexpr bool marches = dimensions == 3;

  /// Marches one pack of neighbouring cells along z. Each layer is read once, and gives the
  /// populations for the layer behind, its own and the one ahead.
  template <class T>
  ROIL_INLINE void advance(const Conditions<Real>& given, int pack, int y, int first_z,
                           int end) const {
    constexpr int lanes = lanes_of<T>, reach = dimensions == 3 ? 1 : 0;
    const int x = pack * lanes, width = rows.packs() * lanes;
    const unsigned start[3] = {Memory::start_of(wrapped(x - 1, width)), Memory::start_of(x),
                               Memory::start_of(wrapped(x + lanes, width))};
    const auto step = static_cast<std::uint32_t>(given.step());

    // Neighbours along y, from which come the steps -1, 0 and 1.
    Stored* sources[3];
    unrolled<3>([&](auto side) ROIL_INLINED {
      sources[side] = rows.row(wrapped(y + 1 - side, rows.cells.y), 0);
    });
    const std::int64_t layer_length = std::int64_t{rows.row_length()} * rows.cells.y;

    // By how many layers ago they were read.
    Layer<T> rising[2]{}, level{};
    for (int z = first_z - reach; z < end + reach; ++z) {
      if (z + 1 < end + reach) {
        Memory::template prefetch<lanes>(sources[1] + wrapped(z + 1, rows.cells.z) * layer_length,
                                         x);
      }
      Line<T> lines[2 * reach + 1][3];
      unrolled<3>([&](auto side) ROIL_INLINED {
        sum_row<decltype(side)::value - 1>(sources[side] + wrapped(z, rows.cells.z) * layer_length,
                                           start, lines);
      });
      Moments<T> sums;
      if constexpr (reach == 0) {
        sums = Moments<T>::of(Layer<T>::of(lines[0]));
      } else {
        sums = Moments<T>::template of<Size>(Layer<T>::of(lines[0]), level, rising[1]);
        level = Layer<T>::of(lines[1]);
        rising[1] = rising[0];
        rising[0] = Layer<T>::of(lines[2]);
        if (z <= first_z) continue;
      }

      collide(given, sums, {x, y, z - reach}, Kinds::inner, step,
              sources[1] + (next.data - rows.data + (z - reach) * layer_length) + start[1]);
    }
  }

 private:
  /// Sums the populations that come from one row. Loads that none of them needs are compiled away.
  template <int StepY, class T, int Layers>
  ROIL_INLINE static void sum_row(Stored* row, const unsigned (&start)[3],
                                  Line<T> (&lines)[Layers][3]) {
    T own[moment::count];
    Real beside[moment::count][2];
    each_moment([&](int which, int k) ROIL_INLINED {
      Stored* values = row + Memory::tile * k;
      own[which] = Pack<T, Stored>::load(values + start[1]).widened();
      Memory::prefetch_next(values + start[1]);
      beside[which][0] = widen(values[start[0]]);
      beside[which][1] = widen(values[start[2]]);
    });
    const auto population = [&](auto number) ROIL_INLINED {
      constexpr Vec3<int> step = step_of(decltype(number)::value);
      Moments<T> source{};
      each_moment([&](int which, int /*k*/) ROIL_INLINED {
        source[which] =
            shifted<step_of(decltype(number)::value).x>(own[which], beside[which][step.x < 0]);
      });
      return source.template population<Size>(step, unit_of<Stored>);
    };
    unrolled<Layers>([&](auto layer) ROIL_INLINED {
      lines[layer][StepY + 1] =
          Line<T>::template along_x<Size, StepY, decltype(layer)::value - Layers / 2>(population);
    });
  }
};

}  // namespace roil::lbm
