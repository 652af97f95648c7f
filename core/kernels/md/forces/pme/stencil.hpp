#pragma once

// The B-spline weights with which PME spreads a charge and gathers its force, on both back ends.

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

/// A cardinal B-spline at the grid points from `first` on, which is not wrapped.
template <class Real, int Order>
struct Spline {
  int first;
  Real weight[Order];
  /// The weights' derivatives by the coordinate, in grid spacings.
  Real slope[Order];

  ROIL_INLINE explicit Spline(Real coordinate) {
    const Real whole = std::floor(coordinate), t = coordinate - whole;
    first = static_cast<int>(whole);
    weight[0] = 1;
    // Each order follows from the one below (Essmann et al., J. Chem. Phys. 103, 8577).
    ROIL_UNROLL
    for (int order = 2; order <= Order; ++order) {
      ROIL_UNROLL
      for (int k = order - 1; k >= 0; --k) {
        const Real left = k > 0 ? weight[k - 1] : 0, right = k < order - 1 ? weight[k] : 0;
        if (order == Order) slope[k] = left - right;
        const Real rising = k > 0 ? (t + Real(order - 1 - k)) * left : 0;
        const Real falling = k < order - 1 ? (Real(k + 1) - t) * right : 0;
        weight[k] = (k == 0           ? falling
                     : k == order - 1 ? rising
                                      : rising + falling) *
                    (Real(1) / Real(order - 1));
      }
    }
  }

  /// Element `k` of `values`, picked so that the array can stay in registers.
  ROIL_INLINE static Real pick(const Real (&values)[Order], int k) {
#ifdef __CUDA_ARCH__
    Real picked = values[0];
    ROIL_UNROLL
    for (int other = 1; other < Order; ++other) picked = other == k ? values[other] : picked;
    return picked;
#else
    return values[k];
#endif
  }
};

/// The grid points that one charge touches. Its work is divided by planes, which threads share out.
template <class Real, int Order>
struct Stencil {
  using Axis = Spline<Real, Order>;
  Axis x, y, z;

  ROIL_INLINE Stencil(Vec3<Real> r, const Cell<Real>& cell, Vec3<int> size)
      : x(dot(cell.reciprocal[0], r) * size.x),
        y(dot(cell.reciprocal[1], r) * size.y),
        z(dot(cell.reciprocal[2], r) * size.z) {}

  ROIL_INLINE Vec3<int> first() const { return {x.first, y.first, z.first}; }

  /// Calls `deposit(j, k, share)` for each point in plane `i` of constant x.
  template <class Deposit>
  ROIL_INLINE void spread_plane(int i, Real charge, Deposit deposit) const {
    const Real in_plane = charge * Axis::pick(x.weight, i);
    ROIL_UNROLL
    for (int j = 0; j < Order; ++j) {
      const Real in_row = in_plane * y.weight[j];
      ROIL_UNROLL
      for (int k = 0; k < Order; ++k) deposit(j, k, in_row * z.weight[k]);
    }
  }

  /// What the same plane adds to the gradient, per grid spacing, of the potential `at(j, k)`.
  template <class Potential>
  ROIL_INLINE Vec3<Real> gradient_in_plane(int i, Potential at) const {
    Vec3<Real> sum{};
    ROIL_UNROLL
    for (int j = 0; j < Order; ++j) {
      Real value = 0, slope = 0;
      ROIL_UNROLL
      for (int k = 0; k < Order; ++k) {
        const Real here = at(j, k);
        value += z.weight[k] * here;
        slope += z.slope[k] * here;
      }
      sum += {y.weight[j] * value, y.slope[j] * value, y.weight[j] * slope};
    }
    const Real weight = Axis::pick(x.weight, i);
    return {sum.x * Axis::pick(x.slope, i), sum.y * weight, sum.z * weight};
  }
};

/// The indices in the whole grid of plane `i` of a stencil.
template <int Order>
class GridPlane {
 public:
  ROIL_INLINE GridPlane(Vec3<int> first, int i, Vec3<int> size) {
    const int plane = wrap_index(first.x + i, size.x) * size.y;
    int row = wrap_index(first.y, size.y), column = wrap_index(first.z, size.z);
    ROIL_UNROLL
    for (int k = 0; k < Order; ++k) {
      rows_[k] = (plane + row) * size.z;
      columns_[k] = column;
      row = next_index(row, size.y);
      column = next_index(column, size.z);
    }
  }

  ROIL_INLINE int operator()(int j, int k) const { return rows_[j] + columns_[k]; }

 private:
  int rows_[Order], columns_[Order];
};

/// -charge times the potential's gradient, which is given per grid spacing along the box's edges.
template <class Real>
ROIL_INLINE Vec3<Real> mesh_force(Vec3<Real> gradient, Real charge, const Cell<Real>& cell,
                                  Vec3<int> size) {
  return (cell.reciprocal[0] * (gradient.x * size.x) + cell.reciprocal[1] * (gradient.y * size.y) +
          cell.reciprocal[2] * (gradient.z * size.z)) *
         -charge;
}

}  // namespace roil::md
