#pragma once

// Arithmetic on Fourier coefficients.

#include <cmath>
#include <vector>

#include "roil/device/fft/fft.hpp"
#include "roil/device/portable.hpp"
#include "roil/model/vec3.hpp"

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
/// i k a: the derivative of a mode along an axis on which its wavenumber is k.
template <class Real>
ROIL_INLINE Complex<Real> derivative(Complex<Real> a, Real wavenumber) {
  return {-a.imaginary * wavenumber, a.real * wavenumber};
}
/// Re(a b*), in double precision.
template <class Real>
ROIL_INLINE double inner_product(Complex<Real> a, Complex<Real> b) {
  return double{a.real} * b.real + double{a.imaginary} * b.imaginary;
}

/// exp(i angle).
inline Complex<double> unit_phasor(double angle) { return {std::cos(angle), std::sin(angle)}; }

/// Coefficients on the host.
using Series = std::vector<Complex<double>>;

/// k·v, for one mode of a vector field.
template <class Real>
ROIL_INLINE Complex<Real> dot_product(Vec3<Real> wave, const Complex<Real>* vector) {
  return vector[0] * wave.x + vector[1] * wave.y + vector[2] * wave.z;
}

/// The Leray projection, v -= k (k·v) / k², which makes a mode free of divergence.
template <class Real>
ROIL_INLINE void project(Vec3<Real> wave, Complex<Real>* vector) {
  if (norm_squared(wave) == 0) return;
  const Complex<Real> share = dot_product(wave, vector) * (1 / norm_squared(wave));
  ROIL_UNROLL
  for (int axis = 0; axis < 3; ++axis) vector[axis] = vector[axis] - share * wave[axis];
}

}  // namespace roil::spectral
