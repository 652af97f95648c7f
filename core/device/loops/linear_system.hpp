#pragma once

#include "roil/device/portable.hpp"

namespace roil {

/// A few linear equations that need no pivoting, solved in registers.
template <int Size>
struct LinearSystem {
  double matrix[Size][Size];

  /// Replaces the matrix by its LU factors, with the pivots inverted.
  ROIL_INLINE void factor() {
    ROIL_UNROLL
    for (int k = 0; k < Size; ++k) {
      matrix[k][k] = 1 / matrix[k][k];
      ROIL_UNROLL
      for (int row = k + 1; row < Size; ++row) {
        matrix[row][k] *= matrix[k][k];
        ROIL_UNROLL
        for (int j = k + 1; j < Size; ++j) matrix[row][j] -= matrix[row][k] * matrix[k][j];
      }
    }
  }

  /// Replaces the right-hand side by the solution.
  ROIL_INLINE void solve(double (&x)[Size]) const {
    ROIL_UNROLL
    for (int row = 1; row < Size; ++row) {
      ROIL_UNROLL
      for (int j = 0; j < row; ++j) x[row] -= matrix[row][j] * x[j];
    }
    ROIL_UNROLL
    for (int row = Size - 1; row >= 0; --row) {
      ROIL_UNROLL
      for (int j = row + 1; j < Size; ++j) x[row] -= matrix[row][j] * x[j];
      x[row] *= matrix[row][row];
    }
  }
};

}  // namespace roil
