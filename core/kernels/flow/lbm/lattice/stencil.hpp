#pragma once

// The discrete velocities c of the lattice Boltzmann method, and their weights w.

#include "roil/model/vec3.hpp"

namespace roil::lbm {

/// The 3 x 3 x 3 cells around a cell, itself included, are numbered with x varying fastest.
constexpr int neighbor_count = 27;
constexpr Vec3<int> neighbor_offset(int index) {
  return {index % 3 - 1, index / 3 % 3 - 1, index / 9 - 1};
}
constexpr int neighbor_index(Vec3<int> offset) {
  return offset.x + 3 * offset.y + 9 * offset.z + 13;
}

/// D2Q9, D3Q19 or D3Q27. Directions are numbered in the order of the neighbours, so that direction
/// `size - 1 - i` is opposite to direction i.
struct Stencil {
  int size;

  constexpr int dimensions() const { return size == 9 ? 2 : 3; }

  constexpr bool has(Vec3<int> c) const {
    return size == 9 ? c.z == 0 : size == 27 || norm_squared(c) < 3;
  }

  constexpr int direction(Vec3<int> c) const {
    const int index = neighbor_index(c);
    if (size != 19) return index - (neighbor_count - size) / 2;
    // D3Q19 skips the corners.
    return index - (index > 0) - (index > 2) - (index > 6) - (index > 8) - (index > 18) -
           (index > 20) - (index > 24);
  }

  /// The inverse of `direction`. It searches, so call it only in constant expressions.
  constexpr Vec3<int> velocity(int wanted) const {
    int index = 0;
    while (!has(neighbor_offset(index)) || direction(neighbor_offset(index)) != wanted) ++index;
    return neighbor_offset(index);
  }

  template <class Real = double>
  constexpr Real weight(Vec3<int> c) const {
    const int length = norm_squared(c);
    if (size == 19) return length == 0 ? Real(1) / 3 : length == 1 ? Real(1) / 18 : Real(1) / 36;
    return (size == 9 ? Real(4) / 9 : Real(8) / 27) / (1 << 2 * length);
  }
};

}  // namespace roil::lbm
