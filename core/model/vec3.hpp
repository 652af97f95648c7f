#pragma once

// Three-dimensional vectors for host and device code.

#include <cmath>

namespace roil {

/// Everything here is constexpr, which also makes it callable from kernels. `Vec3<T> v;` is
/// uninitialised, and `Vec3<T> v{};` is zero.
template <class T>
struct Vec3 {
  T x, y, z;

  constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  /// Converts each component with static_cast.
  template <class U>
  constexpr Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  constexpr Vec3& operator+=(Vec3 b) { return *this = *this + b; }
  constexpr Vec3& operator-=(Vec3 b) { return *this = *this - b; }
  constexpr Vec3& operator*=(T s) { return *this = *this * s; }

  friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  friend constexpr Vec3 operator*(Vec3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend constexpr Vec3 operator*(T s, Vec3 a) { return a * s; }
  /// Multiplies by the reciprocal, so it is meant for floating-point types only.
  friend constexpr Vec3 operator/(Vec3 a, T s) { return a * (1 / s); }
  friend constexpr bool operator==(Vec3 a, Vec3 b) = default;
};

using Vec3d = Vec3<double>;

template <class T>
constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
constexpr T norm_squared(Vec3<T> a) {
  return dot(a, a);
}

template <class T>
constexpr T norm(Vec3<T> a) {
  return std::sqrt(dot(a, a));
}

}  // namespace roil
