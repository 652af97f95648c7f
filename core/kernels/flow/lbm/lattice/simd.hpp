#pragma once

// Formulas are templates over a type T, which is either a real or a vector of reals with a cell in
// each lane. These helpers treat both alike.

#include <cmath>
#include <type_traits>
#include <utility>

#include "roil/device/portable.hpp"

namespace roil::lbm {

template <class T>
ROIL_INLINE auto lane(const T& value, [[maybe_unused]] int index) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return value[index];
  }
}

template <class T>
using RealOf = decltype(lane(T{}, 0));
template <class T>
constexpr int lane_count = sizeof(T) / sizeof(RealOf<T>);

/// Builds a T whose lane k is `value(k)`.
template <class T, class Value>
ROIL_INLINE T from_lanes(Value value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value(0);
  } else {
    T result{};
    for (int index = 0; index < lane_count<T>; ++index) result[index] = value(index);
    return result;
  }
}

/// The vector of a GPU thread, whose cells then share the evaluation of branches. A CPU uses the
/// compiler's vector types. The operators expand a pack, since loops take nvcc much longer.
template <class Real, int Count, class = std::make_integer_sequence<int, Count>>
struct Lanes;

template <class Real, int Count, int... K>
struct Lanes<Real, Count, std::integer_sequence<int, K...>> {
  Real values[Count];

  Lanes() = default;
  ROIL_INLINE Lanes(Real value) : values{(static_cast<void>(K), value)...} {}
  ROIL_INLINE Lanes(decltype(Real(K))... each) : values{each...} {}
  ROIL_INLINE Real& operator[](int index) { return values[index]; }
  ROIL_INLINE Real operator[](int index) const { return values[index]; }

  ROIL_INLINE Lanes operator-() const { return {-values[K]...}; }
  ROIL_INLINE friend Lanes operator+(Lanes a, Lanes b) { return {a.values[K] + b.values[K]...}; }
  ROIL_INLINE friend Lanes operator-(Lanes a, Lanes b) { return {a.values[K] - b.values[K]...}; }
  ROIL_INLINE friend Lanes operator*(Lanes a, Lanes b) { return {a.values[K] * b.values[K]...}; }
  ROIL_INLINE friend Lanes operator/(Lanes a, Lanes b) { return {a.values[K] / b.values[K]...}; }
  ROIL_INLINE Lanes& operator+=(Lanes b) { return *this = *this + b; }
  ROIL_INLINE Lanes& operator-=(Lanes b) { return *this = *this - b; }
  ROIL_INLINE Lanes& operator*=(Lanes b) { return *this = *this * b; }
};

/// The start of a sum. Under IEEE rules -0 + x is always x, so the compiler drops the addition,
/// which it may not do for +0.
template <class T>
ROIL_INLINE T negative_zero() {
  return -T{};
}

template <class T>
ROIL_INLINE T sqrt_lanes(T value) {
  return from_lanes<T>([&](int index) { return std::sqrt(lane(value, index)); });
}

/// Lane k takes the value of lane k + By, cyclically.
template <int By, class T, int... Lane>
ROIL_INLINE T rotate_lanes(T values, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int count = sizeof...(Lane);
  // Only in this form does GCC emit a single permutation.
  return T{values[(Lane + By + count) % count]...};
}

/// Moves each value `Step` lanes up, where `Step` is -1, 0 or 1. The vacated lane gets `entering`.
template <int Step, class T>
ROIL_INLINE T shift_lanes(T values, RealOf<T> entering) {
  constexpr int count = lane_count<T>, empty = Step > 0 ? 0 : count - 1;
  if constexpr (Step == 0) {
    return values;
  } else {
    T result = rotate_lanes<-Step>(values, std::make_integer_sequence<int, count>{});
    result[empty] = entering;
    return result;
  }
}

/// Like `std::bit_cast`, but callable on a GPU too.
template <class To, class From>
ROIL_INLINE To bits_as(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace roil::lbm
