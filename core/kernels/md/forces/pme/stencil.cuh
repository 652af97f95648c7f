#pragma once

// The grid points that a GPU thread spreads a charge on, and gathers its force from.

#include "roil/md/forces/pme/spline.hpp"

namespace roil::md {

/// The spline along one axis, at the grid points from `first` on, which is not wrapped.
template <class Real, int Order>
struct Spline {
  int first;
  Real weight[Order];
  /// The weights' derivatives by the coordinate, in grid spacings.
  Real slope[Order];

  ROIL_INLINE explicit Spline(Real coordinate) {
    const Real whole = std::floor(coordinate);
    first = static_cast<int>(whole);
    evaluate_spline<Real>(coordinate - whole, weight, slope);
  }

  /// Element `k` of `values`, picked so that the array can stay in registers.
  ROIL_INLINE static Real pick(const Real (&values)[Order], int k) {
    Real picked = values[0];
    ROIL_UNROLL
    for (int other = 1; other < Order; ++other) picked = other == k ? values[other] : picked;
    return picked;
  }
};

/// The grid points that one charge touches. Its work is divided by planes, which threads share out.
template <class Real, int Order>
struct Stencil {
  using Axis = Spline<Real, Order>;
  Axis x, y, z;

  ROIL_INLINE explicit Stencil(Vec3<Real> coordinates)
      : x(coordinates.x), y(coordinates.y), z(coordinates.z) {}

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

}  // namespace roil::md
