#pragma once

// Formulas take a type T that is either a real or a vector of reals, with a cell in each lane.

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
constexpr int lanes_of = sizeof(T) / sizeof(RealOf<T>);

template <class T, class Value>
ROIL_INLINE T by_lane(Value value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value(0);
  } else {
    T result{};
    for (int index = 0; index < lanes_of<T>; ++index) result[index] = value(index);
    return result;
  }
}

/// A vector for a GPU's thread. Its cells share the branches that each would take alone.
template <class Real, int Count>
struct Lanes {
  Real values[Count];

  Lanes() = default;
  ROIL_INLINE Lanes(Real value) {
    for (Real& each : values) each = value;
  }
  ROIL_INLINE Real& operator[](int index) { return values[index]; }
  ROIL_INLINE Real operator[](int index) const { return values[index]; }

  ROIL_INLINE Lanes operator-() const {
    return by_lane<Lanes>([&](int k) { return -values[k]; });
  }
  ROIL_INLINE friend Lanes operator+(Lanes a, Lanes b) {
    return by_lane<Lanes>([&](int k) { return a[k] + b[k]; });
  }
  ROIL_INLINE friend Lanes operator*(Lanes a, Lanes b) {
    return by_lane<Lanes>([&](int k) { return a[k] * b[k]; });
  }
  ROIL_INLINE friend Lanes operator/(Lanes a, Lanes b) {
    return by_lane<Lanes>([&](int k) { return a[k] / b[k]; });
  }
  ROIL_INLINE friend Lanes operator-(Lanes a, Lanes b) { return a + -b; }
  ROIL_INLINE Lanes& operator+=(Lanes b) { return *this = *this + b; }
  ROIL_INLINE Lanes& operator-=(Lanes b) { return *this = *this - b; }
  ROIL_INLINE Lanes& operator*=(Lanes b) { return *this = *this * b; }
};

/// Unlike a plain zero, adding to this one takes no instruction.
template <class T>
ROIL_INLINE T nothing() {
  return -T{};
}

template <class T>
ROIL_INLINE T root(T value) {
  return by_lane<T>([&](int index) { return std::sqrt(lane(value, index)); });
}

/// Each lane takes the value `By` lanes on, in a ring.
template <int By, class T, int... Lane>
ROIL_INLINE T turned(T values, std::integer_sequence<int, Lane...> /*lanes*/) {
  constexpr int count = sizeof...(Lane);
  if constexpr (std::is_class_v<T>) {
    return by_lane<T>([&](int k) { return values[(k + By + count) % count]; });
  } else {
    // Only in this form does GCC see one permutation.
    return T{values[(Lane + By + count) % count]...};
  }
}

/// Moves each value `Step` lanes up, which is -1, 0 or 1. A lane that falls empty gets `entering`.
template <int Step, class T>
ROIL_INLINE T shifted(T values, RealOf<T> entering) {
  constexpr int count = lanes_of<T>, empty = Step > 0 ? 0 : count - 1;
  if constexpr (Step == 0) {
    return values;
  } else {
    T result = turned<-Step>(values, std::make_integer_sequence<int, count>{});
    result[empty] = entering;
    return result;
  }
}

template <class To, class From>
ROIL_INLINE To bits_as(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace roil::lbm
