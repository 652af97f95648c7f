#pragma once

// The B-spline weights with which PME spreads a charge and gathers its force, on both back ends.

#include "roil/device/loops/unrolled.hpp"
#include "roil/md/state/atoms.hpp"
#include "roil/md/state/cell.hpp"

namespace roil::md {

/// Brings an index that is at most a few periods off into [0, size).
ROIL_INLINE int wrap_index(int index, int size) {
  while (index < 0) index += size;
  while (index >= size) index -= size;
  return index;
}

/// index + 1, wrapped, for an index in [0, size).
ROIL_INLINE int next_index(int index, int size) { return index + 1 == size ? 0 : index + 1; }

/// The values and derivatives of a cardinal B-spline at `Order` grid points, for a coordinate whose
/// fractional part is t. T is `Real`, or a vector of them. Each order follows from the one below
/// (Essmann et al., J. Chem. Phys. 103, 8577).
template <class Real, class T, int Order>
ROIL_INLINE void evaluate_spline(T t, T (&weight)[Order], T (&slope)[Order]) {
  weight[0] = T{} + 1;
  unrolled<Order - 1>([&](auto round) ROIL_INLINED {
    constexpr int order = decltype(round)::value + 2;
    unrolled<order>([&](auto from_end) ROIL_INLINED {
      constexpr int k = order - 1 - decltype(from_end)::value;
      const T left = k > 0 ? weight[k - (k > 0)] : T{}, right = k < order - 1 ? weight[k] : T{};
      if (order == Order) slope[k] = left - right;
      const T rising = (t + Real(order - 1 - k)) * left, falling = (Real(k + 1) - t) * right;
      weight[k] = (k == 0           ? falling
                   : k == order - 1 ? rising
                                    : rising + falling) *
                  (Real(1) / Real(order - 1));
    });
  });
}

/// A position in grid spacings along the box's edges.
template <class Real>
ROIL_INLINE Vec3<Real> grid_coordinates(Vec3<Real> r, const Cell<Real>& cell, Vec3<int> size) {
  return {dot(cell.reciprocal[0], r) * size.x, dot(cell.reciprocal[1], r) * size.y,
          dot(cell.reciprocal[2], r) * size.z};
}

/// -charge times the potential's gradient, which is given per grid spacing along the box's edges.
template <class Real>
ROIL_INLINE Vec3<Real> mesh_force(Vec3<Real> gradient, Real charge, const Cell<Real>& cell,
                                  Vec3<int> size) {
  return (cell.reciprocal[0] * (gradient.x * size.x) + cell.reciprocal[1] * (gradient.y * size.y) +
          cell.reciprocal[2] * (gradient.z * size.z)) *
         -charge;
}

}  // namespace roil::md
