#pragma once

// Fourier transforms of short lines by one thread block, in two passes through shared memory.

#include <array>
#include <numbers>

#include "roil/device/fft/butterfly.cuh"
#include "roil/md/state/math.hpp"

namespace roil::md {

constexpr int largest_radix = 12, longest_line = 100;

/// A length as the product of two radices. Both are zero if there are none.
struct Radices {
  int first = 0, second = 0;

  /// The pair whose radices are nearest to each other.
  static Radices of(int length) {
    for (int first = 2; first <= largest_radix && length <= longest_line; ++first) {
      const int second = length / first;
      if (first * second == length && second > 1 && second <= first) return {first, second};
    }
    return {};
  }

  ROIL_INLINE int length() const { return first * second; }
  /// Where the second pass leaves wave `k` if it works in place.
  ROIL_INLINE int place(int k) const {
    const int high = quotient(k, first);
    return (k - high * first) * second + high;
  }

  /// Exact for small numbers, and far shorter than an integer division.
  ROIL_INLINE static int quotient(int a, int b) {
    return static_cast<int>((a + 0.5F) * reciprocal<float>(b));
  }
};

/// Points at even steps in memory.
struct Strided {
  Amplitude* first;
  int step;

  __device__ __forceinline__ Amplitude& operator[](int k) const { return first[k * step]; }
};

/// Transforms `radix` points, and with `Twiddle` multiplies wave k by exp(i k angle).
template <bool Twiddle, int Radix = 2>
__device__ __forceinline__ void radix_pass(int radix, Strided from, Strided to, float angle) {
  if constexpr (Radix < largest_radix) {
    if (radix != Radix) return radix_pass<Twiddle, Radix + 1>(radix, from, to, angle);
  }
  Amplitude x[Radix];
  ROIL_UNROLL
  for (int n = 0; n < Radix; ++n) x[n] = from[n];
  transform_points(x, [&](int k, Amplitude wave) {
    if (Twiddle && k > 0) {
      const float cosine = __cosf(k * angle), sine = __sinf(k * angle);
      wave = {wave.real * cosine - wave.imaginary * sine,
              wave.real * sine + wave.imaginary * cosine};
    }
    to[k] = wave;
  });
}

/// A Cooley-Tukey transform of each line, in one pass for each radix. All threads of a block call
/// this together. `from`, `through` and `to` give each line's Strided
/// points. `through` is in shared memory, and may be `from`. If it is `to` as well, say `in_place`,
/// and find the waves with `Radices::place`.
template <class From, class Through, class To>
__device__ __forceinline__ void transform_lines(int lines, Radices radices, From from,
                                                Through through, To to, bool in_place) {
  const auto [first, second] = radices;
  const auto part = [](Strided line, int start, int step) {
    return Strided{&line[start], line.step * step};
  };
  const float angle = -2 * std::numbers::pi_v<float> * reciprocal<float>(first * second);
  for (int task = threadIdx.x; task < lines * second; task += blockDim.x) {
    const int n = Radices::quotient(task, lines), line = task - n * lines;
    radix_pass<true>(first, part(from(line), n, second), part(through(line), n, second), n * angle);
  }
  __syncthreads();
  for (int task = threadIdx.x; task < lines * first; task += blockDim.x) {
    const int k = Radices::quotient(task, lines), line = task - k * lines;
    radix_pass<false>(second, part(through(line), k * second, 1),
                      part(to(line), in_place ? k * second : k, in_place ? 1 : first), 0);
  }
  __syncthreads();
}

}  // namespace roil::md
