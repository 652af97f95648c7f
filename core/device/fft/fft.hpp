#pragma once

#include <array>
#include <memory>

#include "roil/device/stream.hpp"

namespace roil {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real real, imaginary;
};

/// The Fourier transform of a real grid [nx][ny][nz], as a spectrum [nx][ny][nz/2 + 1], and its
/// inverse. Neither is normalised. Both arrays begin where a buffer of the device does.
template <class Real>
class RealFft {
 public:
  /// The transforms run on `stream`, each of `count` grids that follow one another.
  static std::unique_ptr<RealFft> create(Stream& stream, std::array<int, 3> size, int count = 1);
  virtual ~RealFft() = default;

  virtual void forward(Real* grid, Complex<Real>* spectrum) = 0;
  /// Overwrites the spectrum too.
  virtual void inverse(Complex<Real>* spectrum, Real* grid) = 0;
};

/// The first `count` columns of a matrix, in which a row begins `stride` after the one before.
struct FftColumns {
  int length, stride, count;
};

/// The same for each of some complex columns, in place.
template <class Real>
class ColumnFft {
 public:
  static std::unique_ptr<ColumnFft> create(Stream& stream, FftColumns columns);
  virtual ~ColumnFft() = default;

  virtual void forward(Complex<Real>* matrix) = 0;
  virtual void inverse(Complex<Real>* matrix) = 0;
};

template <class Real>
std::unique_ptr<RealFft<Real>> make_gpu_fft(Stream& stream, std::array<int, 3> size, int count);
template <class Real>
std::unique_ptr<ColumnFft<Real>> make_gpu_fft(Stream& stream, FftColumns columns);

}  // namespace roil
