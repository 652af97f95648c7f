#pragma once

#include <numbers>
#include <vector>

#include "roil/device/fft/fft.hpp"
#include "roil/device/portable.hpp"
#include "roil/model/geometry/grid.hpp"

namespace roil::spectral {

template <class Real>
ROIL_INLINE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return {a.real + b.real, a.imaginary + b.imaginary};
}
template <class Real>
ROIL_INLINE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return {a.real - b.real, a.imaginary - b.imaginary};
}
template <class Real>
ROIL_INLINE Complex<Real> operator*(Complex<Real> a, Real factor) {
  return {a.real * factor, a.imaginary * factor};
}
template <class Real>
ROIL_INLINE Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}
template <class Real>
ROIL_INLINE Complex<Real> conjugate(Complex<Real> a) {
  return {a.real, -a.imaginary};
}
/// The derivative along an axis, for a mode with that wavenumber along it.
template <class Real>
ROIL_INLINE Complex<Real> derivative(Complex<Real> a, Real wavenumber) {
  return {-a.imaginary * wavenumber, a.real * wavenumber};
}
/// The real part of one times the other's conjugate.
template <class Real>
ROIL_INLINE double overlap(Complex<Real> a, Complex<Real> b) {
  return double{a.real} * b.real + double{a.imaginary} * b.imaginary;
}

inline Complex<double> turn(double angle) { return {std::cos(angle), std::sin(angle)}; }

/// Modes on the host.
using Series = std::vector<Complex<double>>;

template <class Real>
ROIL_INLINE Complex<Real> along(Vec3<Real> wave, const Complex<Real>* vector) {
  return vector[0] * wave.x + vector[1] * wave.y + vector[2] * wave.z;
}

/// Takes the divergence out of one mode of a vector field.
template <class Real>
ROIL_INLINE void project(Vec3<Real> wave, Complex<Real>* vector) {
  if (norm_squared(wave) == 0) return;
  const Complex<Real> share = along(wave, vector) * (1 / norm_squared(wave));
  ROIL_UNROLL
  for (int axis = 0; axis < 3; ++axis) vector[axis] = vector[axis] - share * wave[axis];
}

/// The Fourier modes that the two-thirds rule keeps, which are all that is stored. Their numbers go
/// from 0 to `reach` along x, which varies fastest, and from -`reach` to `reach` along y and z.
/// A field is the real part of their weighted sum, with its origin at the first cell's centre.
struct Modes {
  Vec3<int> cells, reach;
  /// The wavenumbers of mode (1, 1, 1).
  Vec3d unit;

  Modes(Vec3<int> cells, Vec3d edges) : cells(cells), reach{}, unit{} {
    for (int axis = 0; axis < 3; ++axis) {
      reach[axis] = (cells[axis] - 1) / 3;
      unit[axis] = 2 * std::numbers::pi / (cells[axis] * edges[axis]);
    }
  }

  ROIL_INLINE int width() const { return reach.x + 1; }
  ROIL_INLINE int plane_size() const { return width() * (2 * reach.y + 1); }
  std::int64_t size() const { return std::int64_t{plane_size()} * (2 * reach.z + 1); }

  ROIL_INLINE Vec3<int> in_plane(int place) const {
    return {place % width(), place / width() - reach.y, 0};
  }
  ROIL_INLINE int place_in_plane(Vec3<int> n) const { return (n.y + reach.y) * width() + n.x; }
  ROIL_INLINE bool has(Vec3<int> n) const {
    return n.x <= reach.x && n.y * n.y <= reach.y * reach.y && n.z * n.z <= reach.z * reach.z;
  }

  template <class Real = double>
  ROIL_INLINE Vec3<Real> wave(Vec3<int> n) const {
    return {Real(unit.x) * n.x, Real(unit.y) * n.y, Real(unit.z) * n.z};
  }
  /// Most modes stand for their conjugates too. Where both have a place, one is left at zero: their
  /// difference is in no real field, so nothing would drain it where a force amplifies it.
  ROIL_INLINE int weight(Vec3<int> n) const {
    const int first = n.x != 0 ? n.x : n.z != 0 ? n.z : n.y;
    return first < 0 || n.x > reach.x ? 0 : first > 0 ? 2 : 1;
  }

  /// Of the spectrum that a whole transform along x has.
  ROIL_INLINE int full_width() const { return cells.x / 2 + 1; }

  /// The highest wavenumber that every direction has.
  double highest_wavenumber() const {
    double highest = unit.x * reach.x;
    for (int axis = 1; axis < 3; ++axis) {
      if (cells[axis] > 1) highest = std::fmin(highest, unit[axis] * reach[axis]);
    }
    return highest;
  }
};

}  // namespace roil::spectral
