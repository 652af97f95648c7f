#pragma once

// Fourier transforms whose length is a power of two, by Stockham's self-sorting passes of radix 8.
// Before and after a transform, each thread holds 8 points that lie an eighth of the line apart.

#include <vector>

#include "roil/device/fft/butterfly.cuh"
#include "roil/flow/spectral/modes/modes.hpp"
#include "roil/flow/spectral/transforms/fused_shapes.hpp"

namespace roil::spectral {

/// One point of each of several lines, which share their twiddle factors.
template <int Lines>
struct alignas(Lines == 2 ? 16 : 8) Points {
  Amplitude of[Lines];
};

/// The twiddle factors of the passes that join transforms of `done` points. Those of one pass start
/// at `done - 8`, and are laid out as [input 1 to 7][point].
inline std::vector<Amplitude> twiddle_table() {
  std::vector<Amplitude> table;
  for (int done = 8; done <= 512; done *= 8) {
    for (int k = done; k < 8 * done; ++k) {
      const double angle = -2 * std::numbers::pi * (k / done) * (k % done) / (8 * done);
      table.push_back({static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))});
    }
  }
  return table;
}

/// One thread's part in a transform. `Lanes` adjacent threads have the same part in different
/// transforms.
template <int Length, int Lines, int Lanes>
struct LineFft {
  using Point = Points<Lines>;
  static constexpr int threads = Length / points_per_thread, cutoff = (Length - 1) / 3;
  static_assert(sizeof(Point) == Lines * complex_bytes);
  static constexpr int span = bank_span(Lines, Lanes);
  static constexpr int shared_points = padded_points(Length, Lines, Lanes);

  int thread;
  Point* shared;
  const Amplitude* twiddles;

  /// Calls `visit(j, n)` for each of the thread's points j whose mode number n survives dealiasing.
  template <class Visit>
  __device__ __forceinline__ void each_kept(Visit visit) const {
    ROIL_UNROLL
    for (int j = 0; j < points_per_thread; ++j) {
      const int n = thread + threads * (j < 4 ? j : j - points_per_thread);
      if (j != 3 && j != 4 && (j != 2 || n <= cutoff) && (j != 5 || n >= -cutoff)) visit(j, n);
    }
  }

  /// All threads of a block call this together.
  template <bool Forward, int Done = 1>
  __device__ __forceinline__ void transform(Point (&x)[points_per_thread]) const {
    constexpr int radix = Length / Done < 8 ? Length / Done : 8, gap = points_per_thread / radix;
    ROIL_UNROLL
    for (int first = 0; first < gap; ++first) {
      const int k = (thread + threads * first) & (Done - 1);
      Amplitude factors[radix];
      ROIL_UNROLL
      for (int r = 1; r < radix && Done > 1; ++r) {
        const float2 twiddle =
            __ldg(reinterpret_cast<const float2*>(twiddles) + r * gap * Done - 8 + k);
        factors[r] = {twiddle.x, Forward ? twiddle.y : -twiddle.y};
      }
      ROIL_UNROLL
      for (int line = 0; line < Lines; ++line) {
        Amplitude inputs[radix];
        ROIL_UNROLL
        for (int r = 0; r < radix; ++r) {
          const Amplitude point = x[first + r * gap].of[line];
          inputs[r] = Done > 1 && r > 0 ? point * factors[r] : point;
        }
        transform_points(inputs, [&](int wave, Amplitude value) {
          x[first + (Forward ? wave : (radix - wave) % radix) * gap].of[line] = value;
        });
      }
    }
    if constexpr (Done * radix < Length) {
      regroup<Done>(x);
      transform<Forward, Done * radix>(x);
    }
  }

 private:
  /// Redistributes the points between two passes, through shared memory.
  template <int Done>
  __device__ __forceinline__ void regroup(Point (&x)[points_per_thread]) const {
    // The gaps keep both the writes and the reads free of bank conflicts.
    const auto padded = [](unsigned place) {
      constexpr unsigned period = 8 * Done > span ? 8 * Done : span;
      return Lanes * (Done < span ? place + place / period * Done : place);
    };
    const int k = thread & (Done - 1);
    Point *to = shared + padded((thread - k) * 8 + k), *from = shared + padded(thread);
    __syncthreads();
    ROIL_UNROLL
    for (int r = 0; r < points_per_thread; ++r) to[r * Done * Lanes] = x[r];
    __syncthreads();
    ROIL_UNROLL
    for (int j = 0; j < points_per_thread; ++j) x[j] = from[padded(threads * j)];
  }
};

}  // namespace roil::spectral
