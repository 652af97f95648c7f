#pragma once

// The number formats in which a field is stored: half, single or double precision. Arithmetic on
// halves is in single precision. A `Word` is 32 bits, or a CPU's vector of such words.

#include <cstdint>

#include "roil/flow/lbm/lattice/simd.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace roil::lbm {

/// An IEEE binary16 number that holds `scale` times the value, so that small values stay normal.
struct Half {
  static constexpr float scale = 4096;
  std::uint16_t bits;

  /// The conversions in software, for CPUs, which may have no instructions for them.
  template <class Float, class Word>
  ROIL_INLINE static Float to_float(Word half) {
    return bits_as<Float>((half & 0x8000) << 16 | (half & 0x7fff) << 13) * 0x1p112F;
  }

  /// Rounds towards zero, flushes subnormal numbers and saturates.
  template <class Word>
  ROIL_INLINE static Word from_float(Word full) {
    constexpr std::uint32_t bias = 112 << 10;
    const Word size = (full & 0x7fffffff) >> 13;
    return (full >> 16 & 0x8000) | (size < bias + 0x400    ? 0
                                    : size > bias + 0x7bff ? 0x7bff
                                                           : size - bias);
  }
};

/// The type in which stored values are computed with.
template <class Stored>
using Arithmetic = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

/// The value that a stored 1 stands for.
template <class Stored>
constexpr Arithmetic<Stored> storage_unit = std::is_same_v<Stored, Half> ? 1 / Half::scale : 1;

/// Converts without scaling: the result is in units of `storage_unit`.
template <class Stored>
ROIL_INLINE Arithmetic<Stored> widen(Stored stored) {
  if constexpr (std::is_same_v<Stored, Half>) {
#ifdef __CUDA_ARCH__
    return __half2float(__ushort_as_half(stored.bits));
#else
    return Half::to_float<float>(std::uint32_t{stored.bits});
#endif
  } else {
    return stored;
  }
}

template <class Stored>
ROIL_INLINE Arithmetic<Stored> decode(Stored stored) {
  return widen(stored) * storage_unit<Stored>;
}

/// Random bits for rounding one cell's values in one step. They are a hash of the cell and the
/// step, so they need no state.
template <class Word = std::uint32_t>
struct Dither {
  Word bits;

  ROIL_INLINE static Dither of(Word cell, std::uint32_t step) {
    Word mixed = cell * 0x9e3779b1U + step * 0x632be5abU;
    mixed = (mixed ^ mixed >> 16) * 0x7feb352dU;
    mixed = (mixed ^ mixed >> 15) * 0x846ca68bU;
    return {mixed ^ mixed >> 16};
  }

  /// The bits for one of the cell's values: 13 of them, which is as many as a float's mantissa has
  /// beyond a half's.
  ROIL_INLINE Word of_value(int value) const {
    return bits * (0x2c1b3c6dU * (2 * value + 1)) >> 19;
  }
};

/// Stochastic rounding: adding random low bits and then truncating rounds up or down with the right
/// mean. Rounding to nearest would swallow the small changes of a step, and with them the
/// viscosity.
template <class Float, class Word>
ROIL_INLINE Word add_dither(Float value, Word dither) {
  return bits_as<Word>(value * Half::scale) + dither;
}

template <class Stored>
ROIL_INLINE Stored encode(Arithmetic<Stored> value, [[maybe_unused]] std::uint32_t dither) {
  if constexpr (std::is_same_v<Stored, Half>) {
#ifdef __CUDA_ARCH__
    return {__half_as_ushort(__float2half_rz(__uint_as_float(add_dither(value, dither))))};
#else
    return {static_cast<std::uint16_t>(Half::from_float(add_dither(value, dither)))};
#endif
  } else {
    return value;
  }
}

}  // namespace roil::lbm
