#pragma once

// Listed partners as plain arrays, over which the compiler vectorises the CPU's loops.

#include "roil/device/loops/unrolled.hpp"
#include "roil/device/loops/vector_widths.hpp"
#include "roil/md/state/atoms.hpp"

namespace roil::md {

template <class Real>
using Octet = typename VectorOf<Real, 8>::Type;

/// Transposes the 4 x 4 matrix in the first halves of the rows, and that in their second halves.
template <class Real>
ROIL_INLINE void transpose_halves(Octet<Real> (&rows)[4]) {
  for (int round = 0; round < 2; ++round) {
    const Octet<Real> a = rows[0], b = rows[1], c = rows[2], d = rows[3];
    rows[0] = shuffle<0, 8, 1, 9, 4, 12, 5, 13>(a, c);
    rows[1] = shuffle<2, 10, 3, 11, 6, 14, 7, 15>(a, c);
    rows[2] = shuffle<0, 8, 1, 9, 4, 12, 5, 13>(b, d);
    rows[3] = shuffle<2, 10, 3, 11, 6, 14, 7, 15>(b, d);
  }
}

template <class Real>
struct alignas(64) PartnerBatch {
  static constexpr int size = 32;

  Real x[size], y[size], z[size], charge[size];
  int slot[size];

  /// Takes `count` partners, which is at most `size`. The rest of the batch is out of any range.
  ROIL_INLINE void load(const AtomsView<Real>& atoms, const Partner* partners, int count) {
    Partner padded[size];
    if (count < size) {
      for (int j = 0; j < size; ++j) padded[j] = partners[lesser(j, count - 1)];
      partners = padded;
    }
    int image[size];
    for (int j = 0; j < size; ++j)
      slot[j] = atoms.images.slot(partners[j]), image[j] = atoms.images.image(partners[j]);
    const auto shifted = [&](int j) ROIL_INLINED {
      return load_vector<4>(&atoms.particle[slot[j]].r.x) +
             load_vector<4>(&atoms.images.shifts[image[j]].r.x);
    };
    for (int first = 0; first < size; first += 8) {
      Octet<Real> rows[4];
      for (int k = 0; k < 4; ++k)
        rows[k] = shuffle<0, 1, 2, 3, 4, 5, 6, 7>(shifted(first + k), shifted(first + k + 4));
      transpose_halves<Real>(rows);
      store_vector(rows[0], x + first), store_vector(rows[1], y + first);
      store_vector(rows[2], z + first), store_vector(rows[3], charge + first);
    }
    for (int j = count; j < size; ++j) x[j] = -far_away;
  }

  ROIL_INLINE Vec3<Real> position(int j) const { return {x[j], y[j], z[j]}; }
};

}  // namespace roil::md
