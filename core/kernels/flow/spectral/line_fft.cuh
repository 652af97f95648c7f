#pragma once

// Fourier transforms whose length is a power of two, by Stockham's self-sorting passes of radix 8.
// Each thread holds 8 points, an eighth of the line apart, before and after.

#include <vector>

#include "roil/device/fft/butterfly.cuh"
#include "roil/flow/spectral/fused_shapes.hpp"
#include "roil/flow/spectral/modes.hpp"

namespace roil::spectral {

/// One point of each of several lines, which share their twiddle factors.
template <int Lines>
struct alignas(Lines == 2 ? 16 : 8) Points {
  Amplitude of[Lines];
};

/// For each pass that joins transforms of `done` points, from `done - 8` on: the turns of its
/// inputs 1 to 7, each for all those points.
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

/// A thread's part in a transform. `Lanes` neighbouring threads have the same part in other ones.
template <int Length, int Lines, int Lanes>
struct LineFft {
  using Point = Points<Lines>;
  static constexpr int threads = Length / held_points, reach = (Length - 1) / 3;
  static_assert(sizeof(Point) == Lines * complex_bytes);
  static constexpr int span = bank_span(Lines, Lanes);
  static constexpr int shared_points = padded_points(Length, Lines, Lanes);

  int thread;
  Point* shared;
  const Amplitude* twiddles;

  /// Calls `visit(j, n)` for those of the thread's points whose mode number n is kept.
  template <class Visit>
  __device__ __forceinline__ void each_kept(Visit visit) const {
    ROIL_UNROLL
    for (int j = 0; j < held_points; ++j) {
      const int n = thread + threads * (j < 4 ? j : j - held_points);
      if (j != 3 && j != 4 && (j != 2 || n <= reach) && (j != 5 || n >= -reach)) visit(j, n);
    }
  }

  /// All threads of a block call this together.
  template <bool Forward, int Done = 1>
  __device__ __forceinline__ void transform(Point (&x)[held_points]) const {
    constexpr int radix = Length / Done < 8 ? Length / Done : 8, gap = held_points / radix;
    ROIL_UNROLL
    for (int first = 0; first < gap; ++first) {
      const int k = (thread + threads * first) & (Done - 1);
      Amplitude turns[radix];
      ROIL_UNROLL
      for (int r = 1; r < radix && Done > 1; ++r) {
        const float2 turn =
            __ldg(reinterpret_cast<const float2*>(twiddles) + r * gap * Done - 8 + k);
        turns[r] = {turn.x, Forward ? turn.y : -turn.y};
      }
      ROIL_UNROLL
      for (int line = 0; line < Lines; ++line) {
        Amplitude turned[radix];
        ROIL_UNROLL
        for (int r = 0; r < radix; ++r) {
          const Amplitude point = x[first + r * gap].of[line];
          turned[r] = Done > 1 && r > 0 ? point * turns[r] : point;
        }
        transform_points(turned, [&](int wave, Amplitude value) {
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
  template <int Done>
  __device__ __forceinline__ void regroup(Point (&x)[held_points]) const {
    // The gaps keep both the writes and the reads free of bank conflicts.
    const auto padded = [](unsigned place) {
      constexpr unsigned period = 8 * Done > span ? 8 * Done : span;
      return Lanes * (Done < span ? place + place / period * Done : place);
    };
    const int k = thread & (Done - 1);
    Point *to = shared + padded((thread - k) * 8 + k), *from = shared + padded(thread);
    __syncthreads();
    ROIL_UNROLL
    for (int r = 0; r < held_points; ++r) to[r * Done * Lanes] = x[r];
    __syncthreads();
    ROIL_UNROLL
    for (int j = 0; j < held_points; ++j) x[j] = from[padded(threads * j)];
  }
};

}  // namespace roil::spectral
