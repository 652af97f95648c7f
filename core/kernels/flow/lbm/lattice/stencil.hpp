#pragma once

#include <utility>

#include "roil/device/loops/unrolled.hpp"
#include "roil/model/vec3.hpp"

namespace roil::lbm {

/// The steps to a cell's neighbours and to itself are numbered from 0 to 26, with x the fastest.
constexpr int step_count = 27;
constexpr Vec3<int> step_of(int number) {
  return {number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1};
}
constexpr int number_of(Vec3<int> step) { return step.x + 3 * step.y + 9 * step.z + 13; }

/// D2Q9, D3Q19 or D3Q27. Its directions keep the order of the steps, so that the last is opposite
/// to the first.
struct Lattice {
  int size;

  constexpr int dimensions() const { return size == 9 ? 2 : 3; }
  constexpr int opposite(int direction) const { return size - 1 - direction; }

  constexpr bool has(Vec3<int> step) const {
    return size == 9 ? step.z == 0 : size == 27 || norm_squared(step) < 3;
  }

  constexpr int direction(Vec3<int> step) const {
    const int number = number_of(step);
    if (size != 19) return number - (step_count - size) / 2;
    return number - (number > 0) - (number > 2) - (number > 6) - (number > 8) - (number > 18) -
           (number > 20) - (number > 24);
  }

  /// Meant for constant expressions.
  constexpr Vec3<int> step(int wanted) const {
    int number = 0;
    while (!has(step_of(number)) || direction(step_of(number)) != wanted) ++number;
    return step_of(number);
  }

  template <class Real = double>
  constexpr Real weight(Vec3<int> step) const {
    const int length = norm_squared(step);
    if (size == 19) return length == 0 ? Real(1) / 3 : length == 1 ? Real(1) / 18 : Real(1) / 36;
    return (size == 9 ? Real(4) / 9 : Real(8) / 27) / (1 << 2 * length);
  }
};

}  // namespace roil::lbm
