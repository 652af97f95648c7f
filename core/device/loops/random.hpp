#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "roil/device/portable.hpp"

#ifdef __CUDA_ARCH__
#include <curand_philox4x32_x.h>
#endif

namespace roil {

using RandomWords = std::array<std::uint32_t, 4>;

/// Philox4x32-10 (Salmon et al., SC 2011): cuRAND's on the GPU, and the same integers on the CPU.
ROIL_INLINE RandomWords philox(RandomWords counter, std::uint64_t key) {
  auto low = static_cast<std::uint32_t>(key), high = static_cast<std::uint32_t>(key >> 32);
#ifdef __CUDA_ARCH__
  const uint4 words =
      curand_Philox4x32_10({counter[0], counter[1], counter[2], counter[3]}, {low, high});
  return {words.x, words.y, words.z, words.w};
#else
  for (int round = 0; round < 10; ++round, low += 0x9E3779B9, high += 0xBB67AE85) {
    const std::uint64_t first = 0xD2511F53ULL * counter[0], second = 0xCD9E8D57ULL * counter[2];
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter[1] ^ low,
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter[3] ^ high,
               static_cast<std::uint32_t>(first)};
  }
  return counter;
#endif
}

/// Counter-based random numbers: each draw is a function of seed, stream, step and id alone.
struct Random {
  std::uint64_t seed;
  std::uint32_t stream;

  ROIL_INLINE RandomWords words(std::int64_t step, std::uint32_t id) const {
    return philox(
        {id, stream, static_cast<std::uint32_t>(step), static_cast<std::uint32_t>(step >> 32)},
        seed);
  }

  /// A draw for a pair of ids. It is symmetric in them, and independent of all draws for single
  /// ids.
  ROIL_INLINE RandomWords pair_words(std::int64_t step, std::uint32_t a, std::uint32_t b) const {
    const std::uint64_t key = seed + 0x9E3779B97F4A7C15 * (stream + 1);
    return Random{key, a < b ? a : b}.words(step, a < b ? b : a);
  }

  /// In (0, 1].
  ROIL_INLINE static float uniform(std::uint32_t word) {
    return (static_cast<float>(word) + 0.5F) * 0x1p-32F;
  }

  /// Four independent standard normal numbers, by the Box-Muller transform.
  ROIL_INLINE std::array<float, 4> normals(std::int64_t step, std::uint32_t id) const {
    const RandomWords drawn = words(step, id);
    std::array<float, 4> result{};
    ROIL_UNROLL
    for (int k = 0; k < 4; k += 2) {
      const float radius = std::sqrt(-2 * std::log(uniform(drawn[k])));
      const float angle = std::numbers::pi_v<float> * (2 * uniform(drawn[k + 1]) - 1);
#ifdef __CUDA_ARCH__
      __sincosf(angle, &result[k], &result[k + 1]);
#else
      result[k] = std::sin(angle);
      result[k + 1] = std::cos(angle);
#endif
      result[k] *= radius;
      result[k + 1] *= radius;
    }
    return result;
  }
};

}  // namespace roil
