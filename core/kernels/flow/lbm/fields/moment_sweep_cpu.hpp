#pragma once

// The CPU's sweep over a field of moments. It rebuilds each cell's populations once, and streams
// them through delay lines that stay in the cache.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "roil/flow/lbm/fields/cpu_pack.hpp"
#include "roil/flow/lbm/fields/sweep.hpp"

namespace roil::lbm {

/// Updates the rows of one `SweepRange`. It visits these and a halo of one row around them, layer
/// by layer. A row has all its incoming populations once the row beyond it in both y and z has been
/// visited. Until then they wait in a ring of rows, of which each direction has its own.
template <class Field, class Operator, class T>
class MomentSweep {
 public:
  using Real = typename Field::Real;
  using Stored = typename Field::Stored;

  ROIL_INLINE MomentSweep(const Field& field, SweepRange range, std::vector<Real>& scratch)
      : field_(field),
        range_(range),
        width_(field.rows.packs() * lanes),
        pitch_(width_ + lanes),
        layer_rows_(range.end_y - range.first_y + 2) {
    std::size_t rows = 0;
    unrolled<size>([&](auto i) ROIL_INLINED {
      constexpr Vec3<int> c = Field::stencil.velocity(decltype(i)::value);
      rings_[i] = {rows, (1 + c.y) + (reach_z + c.z) * layer_rows_ + 1};
      rows += rings_[i].length;
    });
    scratch.resize(std::max(scratch.size(), rows * pitch_ + 2 * lanes));
    const auto offset = reinterpret_cast<std::uintptr_t>(scratch.data()) % sizeof(T);
    memory_ = scratch.data() + 2 * lanes - offset / sizeof(Real);
  }

  ROIL_INLINE void run(const Operator& collision, const StepParameters<Real>& params,
                       const CorrectRow<Real>& correct_row) {
    for (int z = range_.first_z - reach_z; z < range_.end_z + reach_z; ++z) {
      for (int y = range_.first_y - 1; y <= range_.end_y; ++y) {
        send(wrapped(y, field_.rows.cells.y), wrapped(z, field_.rows.cells.z));
        // This makes the oldest row of each ring the present one.
        for (Ring& ring : rings_) ring.place = ring.place + 1 == ring.length ? 0 : ring.place + 1;
        if (y > range_.first_y && z - reach_z >= range_.first_z)
          receive(collision, params, correct_row, y - 1, z - reach_z);
      }
    }
  }

 private:
  static constexpr int size = Field::stencil.size, lanes = lane_count<T>;
  static constexpr int reach_z = Field::dimensions == 3 ? 1 : 0;
  using Memory = typename Field::Memory;
  using Reals = Pack<T, Real>;

  struct Ring {
    std::size_t first_row;
    int length, place = 0;
  };

  ROIL_INLINE void find_present_rows(Real* (&rows)[size]) const {
    for (int i = 0; i < size; ++i)
      rows[i] = memory_ + (rings_[i].first_row + rings_[i].place) * pitch_;
  }

  /// Sending and receiving each prefetch the other's next row, which keeps the memory busy.
  ROIL_INLINE static void prefetch(const Stored* row, int x) {
    constexpr int count = Field::values_per_cell, line = 64 / sizeof(Stored);
    for (int k = 0; k < count * lanes; k += line) __builtin_prefetch(row + x * count + k, 0, 2);
  }

  /// Puts the populations that leave a row into the rings.
  ROIL_INLINE void send(int y, int z) const {
    Real* target[size];
    find_present_rows(target);
    const Stored* row = field_.rows.row(y, z);
    const Stored* next = field_.next.row(std::max(y - 1, 0), std::max(z - reach_z, 0));
    for (int x = 0; x < width_; x += lanes) {
      prefetch(next, x);
      Moments<T> m{};
      Field::each_moment([&](int which, int k) ROIL_INLINED {
        m[which] = Pack<T, Stored>::load(row + Memory::start_of(x) + Memory::tile * k).widened();
      });
      unrolled<3>([&](auto side_y) ROIL_INLINED {
        const auto with_y =
            Operator::template populations<size>(m, side_y - 1, storage_unit<Stored>);
        unrolled<3>([&](auto side_x) ROIL_INLINED {
          const auto with_x = with_y(side_x - 1);
          unrolled<3>([&](auto side_z) ROIL_INLINED {
            constexpr Vec3<int> c{decltype(side_x)::value - 1, decltype(side_y)::value - 1,
                                  decltype(side_z)::value - 1};
            if constexpr (Field::stencil.has(c))
              Reals{with_x(c.z)}.store(target[Field::stencil.direction(c)] + x);
          });
        });
      });
    }
    // The padding between two rows takes the population that wraps around.
    unrolled<size>([&](auto i) ROIL_INLINED {
      constexpr int c_x = Field::stencil.velocity(decltype(i)::value).x;
      if constexpr (c_x > 0) target[i][-1] = target[i][width_ - 1];
      if constexpr (c_x < 0) target[i][width_] = target[i][0];
    });
  }

  /// Collides the populations that have come to a row.
  ROIL_INLINE void receive(const Operator& collision, const StepParameters<Real>& params,
                           const CorrectRow<Real>& correct_row, int y, int z) const {
    Real* source[size];
    find_present_rows(source);
    unrolled<size>([&](auto i) ROIL_INLINED {
      constexpr int c_x = Field::stencil.velocity(decltype(i)::value).x;
      source[i] -= c_x;
    });
    correct_row(y, z, source);
    Stored* row = field_.next.row(y, z);
    const Stored* next = field_.rows.row(std::min(y + 2, field_.rows.cells.y - 1),
                                         wrapped(z + reach_z, field_.rows.cells.z));
    const auto step = static_cast<std::uint32_t>(params.step());
    for (int x = 0; x < width_; x += lanes) {
      prefetch(next, x);
      T f[size];
      unrolled<size>([&](auto i) ROIL_INLINED { f[i] = Reals::load(source[i] + x).widened(); });
      Field::collide(collision, params, Moments<T>::of(f), {x, y, z}, CellTypes::boundary, step,
                     row + Memory::start_of(x));
    }
  }

  const Field& field_;
  SweepRange range_;
  /// In cells: a row, and the distance between two rows of a ring.
  int width_, pitch_;
  /// With the halo.
  int layer_rows_;
  Ring rings_[size];
  Real* memory_;
};

}  // namespace roil::lbm
