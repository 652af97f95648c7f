#pragma once

#include <array>
#include <memory>

#include "roil/device/stream.hpp"

namespace roil {

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real real, imaginary;
};

/// The real-to-complex FFT of a grid [nx][ny][nz] into a spectrum [nx][ny][nz/2 + 1], and its
/// inverse. Neither is normalised. Both pointers must be aligned like the start of a Buffer.
template <class Real>
class RealFft {
 public:
  /// Plans a batch of `count` consecutive grids, to be transformed on `stream`.
  static std::unique_ptr<RealFft> create(Stream& stream, std::array<int, 3> size, int count = 1);
  virtual ~RealFft() = default;

  virtual void forward(Real* grid, Complex<Real>* spectrum) = 0;
  /// Overwrites the spectrum too.
  virtual void inverse(Complex<Real>* spectrum, Real* grid) = 0;
};

/// The first `count` columns of a row-major matrix of `length` rows, `stride` elements apart.
struct FftColumns {
  int length, stride, count;
};

/// A complex FFT of each of those columns, in place and not normalised.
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
