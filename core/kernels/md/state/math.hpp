#pragma once

// Scalar and vector functions that kernels share, with the GPU's intrinsics where those are faster.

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

/// Like std::min, but by value, so that the arguments can stay in registers.
template <class T>
ROIL_INLINE T lesser(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return b < a ? b : a;
}

/// Like std::max. A NaN in `a` comes through.
template <class T>
ROIL_INLINE T greater(T a, T b) {
  return b > a ? b : a;
}

/// The index of the lowest bit that is set.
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

/// The product of two vectors, component by component.
template <class T>
ROIL_INLINE Vec3<T> times(Vec3<T> a, Vec3<T> b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}

/// The maximum norm: the largest absolute value of a component.
template <class T>
ROIL_INLINE T largest_component(Vec3<T> a) {
  return greater(std::abs(a.x), greater(std::abs(a.y), std::abs(a.z)));
}

template <class Real>
ROIL_INLINE Real inverse_sqrt(Real x) {
#ifdef __CUDA_ARCH__
  return rsqrt(x);
#else
  return 1 / std::sqrt(x);
#endif
}

/// 1 / x. In single precision on the GPU it is one instruction, good to a unit in the last place.
template <class Real>
ROIL_INLINE Real reciprocal(Real x) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == sizeof(float)) return __fdividef(1, x);
#endif
  return 1 / x;
}

}  // namespace roil::md
