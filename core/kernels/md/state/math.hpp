#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "roil/device/launch.hpp"
#include "roil/device/portable.hpp"
#include "roil/device/rounding.hpp"
#include "roil/model/vec3.hpp"

namespace roil::md {

template <class T>
ROIL_INLINE T square(T x) {
  return x * x;
}

template <class T>
ROIL_INLINE T lesser(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return b < a ? b : a;
}

template <class T>
ROIL_INLINE T greater(T a, T b) {
  return b > a ? b : a;
}

/// The place of the lowest bit that is set.
template <class Word>
ROIL_INLINE int lowest_bit(Word bits) {
#ifdef __CUDA_ARCH__
  return (sizeof(Word) == sizeof(int) ? __ffs(bits) : __ffsll(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

ROIL_INLINE int count_bits(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// Component by component.
template <class T>
ROIL_INLINE Vec3<T> times(Vec3<T> a, Vec3<T> b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

/// Of their magnitudes.
template <class T>
ROIL_INLINE T largest_component(Vec3<T> a) {
  return greater(std::abs(a.x), greater(std::abs(a.y), std::abs(a.z)));
}

/// A value that changes evenly with a stage's steps.
struct Ramp {
  double start = 0, per_step = 0;
  std::int64_t steps = 0;

  static Ramp between(double from, double to, std::int64_t steps) {
    return {from, steps > 0 ? (to - from) / static_cast<double>(steps) : 0, steps};
  }
  ROIL_INLINE double at(std::int64_t step) const {
    return start + per_step * static_cast<double>(lesser(step, steps));
  }
};

template <class Real>
ROIL_INLINE Real inverse_sqrt(Real x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / std::sqrt(x);
#endif
}

/// In single precision on the GPU, one instruction that is good to a unit in the last place.
template <class Real>
ROIL_INLINE Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) return __fdividef(1, x);
#endif
  return 1 / x;
}

/// A symmetric tensor.
template <class T>
struct Symmetric {
  T xx, yy, zz, xy, xz, yz;

  /// Adds the outer product of `a` and `b`, where the whole sum is known to be symmetric.
  template <class U>
  ROIL_INLINE void add_outer(Vec3<U> a, Vec3<U> b) {
    *this += Symmetric<U>{a.x * b.x, a.y * b.y, a.z * b.z, a.x * b.y, a.x * b.z, a.y * b.z};
  }

  ROIL_INLINE void add_diagonal(T value) { *this += Symmetric{value, value, value, 0, 0, 0}; }
  ROIL_INLINE Vec3<T> diagonal() const { return {xx, yy, zz}; }
  ROIL_INLINE T trace() const { return xx + yy + zz; }
  ROIL_INLINE Symmetric operator*(T s) const {
    return {xx * s, yy * s, zz * s, xy * s, xz * s, yz * s};
  }

  template <class U>
  ROIL_INLINE void operator+=(const Symmetric<U>& b) {
    xx += b.xx, yy += b.yy, zz += b.zz, xy += b.xy, xz += b.xz, yz += b.yz;
  }
};

/// Lays several lists end to end for one launch. Each starts a new warp, so that no warp has to
/// run the code of two.
template <int Lists>
struct Concatenation {
  int begin[Lists] = {}, count[Lists] = {};
  int total = 0;

  void append(int list, int length) {
    begin[list] = round_up(total, 32);
    count[list] = length;
    total = begin[list] + length;
  }

  ROIL_INLINE bool holds(int list, int index) const {
    return static_cast<unsigned>(index - begin[list]) < static_cast<unsigned>(count[list]);
  }
};

}  // namespace roil::md
