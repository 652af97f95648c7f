#pragma once

namespace roil {

/// The quotient, rounded up.
template <class T>
constexpr T ceil_div(T value, int divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, int multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace roil
