#pragma once

// The Fourier transform of a few points in one thread's registers.

#include <numbers>
#include <utility>

#include "roil/device/detail/fft.hpp"
#include "roil/device/detail/unrolled.hpp"

namespace roil::detail {

using Amplitude = Complex<float>;

/// The cosine of a whole turn times `numerator / denominator`, from its series.
constexpr float cosine_of_turns(int numerator, int denominator) {
  const double angle = 2 * std::numbers::pi * (numerator % denominator) / denominator;
  double sum = 0, term = 1;
  for (int k = 1; k < 50; k += 2) sum += std::exchange(term, -term * angle * angle / (k * (k + 1)));
  return static_cast<float>(sum);
}

/// Transforms `x`, and calls `take(k, wave)` for each result. Points n and -n share their cosines,
/// and so do waves k and -k, which leaves a quarter of the products.
template <int Radix, class Take>
__device__ __forceinline__ void transform_points(Amplitude (&x)[Radix], Take take) {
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

}  // namespace roil::detail
