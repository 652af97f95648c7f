#pragma once

// FFT butterflies: the discrete Fourier transform of a few points in one thread's registers.

#include <numbers>
#include <utility>

#include "roil/device/fft/fft.hpp"
#include "roil/device/loops/unrolled.hpp"

namespace roil {

using Amplitude = Complex<float>;

/// cos(2 pi numerator / denominator) at compile time, from the Taylor series.
constexpr float cosine_of_turns(int numerator, int denominator) {
  const double angle = 2 * std::numbers::pi * (numerator % denominator) / denominator;
  double sum = 0, term = 1;
  for (int k = 1; k < 50; k += 2) sum += std::exchange(term, -term * angle * angle / (k * (k + 1)));
  return static_cast<float>(sum);
}

/// Radix-2 decimation in time, for 2, 4 or 8 points that lie `Stride` apart.
template <int Radix, int Stride = 1>
__device__ __forceinline__ void radix2_dft(const Amplitude* x, Amplitude* spectrum) {
  if constexpr (Radix == 1) {
    spectrum[0] = x[0];
  } else {
    radix2_dft<Radix / 2, 2 * Stride>(x, spectrum);
    radix2_dft<Radix / 2, 2 * Stride>(x + Stride, spectrum + Radix / 2);
    ROIL_UNROLL
    for (int k = 0; k < Radix / 2; ++k) {
      const int eighths = 8 * k / Radix;
      const Amplitude even = spectrum[k];
      Amplitude odd = spectrum[k + Radix / 2];
      if (eighths / 2 == 1) odd = {odd.imaginary, -odd.real};
      if (eighths % 2 == 1) odd = {odd.real + odd.imaginary, odd.imaginary - odd.real};
      const float size = eighths % 2 == 1 ? std::numbers::sqrt2_v<float> / 2 : 1;
      spectrum[k] = {fmaf(size, odd.real, even.real), fmaf(size, odd.imaginary, even.imaginary)};
      spectrum[k + Radix / 2] = {fmaf(-size, odd.real, even.real),
                                 fmaf(-size, odd.imaginary, even.imaginary)};
    }
  }
}

/// The direct transform of any number of points. Inputs n and -n share their cosines, and so do
/// outputs k and -k, which leaves a quarter of the products.
template <int Radix, class Take>
__device__ __forceinline__ void symmetric_dft(Amplitude (&x)[Radix], Take take) {
  constexpr int pairs = (Radix - 1) / 2;
  ROIL_UNROLL
  for (int n = 1; n <= pairs; ++n) {
    const Amplitude a = x[n], b = x[Radix - n];
    x[n] = {a.real + b.real, a.imaginary + b.imaginary};
    x[Radix - n] = {a.real - b.real, a.imaginary - b.imaginary};
  }
  unrolled<Radix / 2 + 1>([&]<int K>(std::integral_constant<int, K>) {
    Amplitude even = x[0], odd{};
    unrolled<Radix / 2>([&]<int M>(std::integral_constant<int, M>) {
      constexpr int n = M + 1, quarters = 4 * n * K;
      constexpr float cosine = cosine_of_turns(n * K, Radix);
      constexpr float sine = cosine_of_turns(quarters + 3 * Radix, 4 * Radix);
      if constexpr (quarters % (2 * Radix) != Radix) {
        even = {even.real + cosine * x[n].real, even.imaginary + cosine * x[n].imaginary};
      }
      if constexpr (quarters % (2 * Radix) != 0) {
        odd = {odd.real + sine * x[Radix - n].real, odd.imaginary + sine * x[Radix - n].imaginary};
      }
    });
    take(K, Amplitude{even.real + odd.imaginary, even.imaginary - odd.real});
    if constexpr (K > 0 && K <= pairs) {
      take(Radix - K, Amplitude{even.real - odd.imaginary, even.imaginary + odd.real});
    }
  });
}

/// Transforms `x`, and calls `take(k, wave)` for each result.
template <int Radix, class Take>
__device__ __forceinline__ void transform_points(Amplitude (&x)[Radix], Take take) {
  if constexpr (8 % Radix == 0) {
    Amplitude spectrum[Radix];
    radix2_dft<Radix>(x, spectrum);
    ROIL_UNROLL
    for (int k = 0; k < Radix; ++k) take(k, spectrum[k]);
  } else {
    symmetric_dft(x, take);
  }
}

}  // namespace roil
