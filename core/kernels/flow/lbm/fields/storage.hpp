#pragma once

// Fields hold values in a type of their own, which may be narrower than that of the arithmetic.
// A Word is 32 bits, or a CPU's vector of such.

#include <cstdint>

#include "roil/flow/lbm/lattice/simd.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace roil::lbm {

/// An IEEE 16-bit number that is `scale` times the value, so that small ones keep their digits.
struct Half {
  static constexpr float scale = 4096;
  std::uint16_t bits;

  /// These two serve a CPU, which may have no instructions for it.
  template <class Float, class Word>
  ROIL_INLINE static Float to_float(Word half) {
    return bits_as<Float>((half & 0x8000) << 16 | (half & 0x7fff) << 13) * 0x1p112F;
  }

  /// Rounds towards zero.
  template <class Word>
  ROIL_INLINE static Word from_float(Word full) {
    constexpr std::uint32_t bias = 112 << 10;
    const Word size = (full & 0x7fffffff) >> 13;
    return (full >> 16 & 0x8000) | (size < bias + 0x400    ? 0
                                    : size > bias + 0x7bff ? 0x7bff
                                                           : size - bias);
  }
};

template <class Stored>
using Arithmetic = std::conditional_t<std::is_same_v<Stored, double>, double, float>;

/// What a stored one stands for.
template <class Stored>
constexpr Arithmetic<Stored> unit_of = std::is_same_v<Stored, Half> ? 1 / Half::scale : 1;

/// In units of `unit_of`.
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
  return widen(stored) * unit_of<Stored>;
}

/// Random bits for rounding one cell's values in one step.
template <class Word = std::uint32_t>
struct Dither {
  Word bits;

  ROIL_INLINE static Dither of(Word cell, std::uint32_t step) {
    Word mixed = cell * 0x9e3779b1U + step * 0x632be5abU;
    mixed = (mixed ^ mixed >> 16) * 0x7feb352dU;
    mixed = (mixed ^ mixed >> 15) * 0x846ca68bU;
    return {mixed ^ mixed >> 16};
  }

  /// As many as a float has beyond a Half.
  ROIL_INLINE Word of_value(int value) const {
    return bits * (0x2c1b3c6dU * (2 * value + 1)) >> 19;
  }
};

/// A Half is rounded up or down at random, with the right mean. Rounding to nearest would swallow
/// the small changes of a step, and with them the viscosity.
template <class Float, class Word>
ROIL_INLINE Word with_noise(Float value, Word noise) {
  return bits_as<Word>(value * Half::scale) + noise;
}

template <class Stored>
ROIL_INLINE Stored encode(Arithmetic<Stored> value, [[maybe_unused]] std::uint32_t noise) {
  if constexpr (std::is_same_v<Stored, Half>) {
#ifdef __CUDA_ARCH__
    return {__half_as_ushort(__float2half_rz(__uint_as_float(with_noise(value, noise))))};
#else
    return {static_cast<std::uint16_t>(Half::from_float(with_noise(value, noise)))};
#endif
  } else {
    return value;
  }
}

/// What one load or store moves. Arithmetic takes its cells a T at a time, from `first` on.
template <class T, class Stored, int Count = lanes_of<T>>
struct alignas(Count * sizeof(Stored)) Pack {
  Stored values[Count];

  ROIL_INLINE static Pack load(const Stored* first) {
    return *reinterpret_cast<const Pack*>(first);
  }
  ROIL_INLINE void store(Stored* first) const { *reinterpret_cast<Pack*>(first) = *this; }

  ROIL_INLINE T widened(int first = 0) const {
    return by_lane<T>([&](int k) { return widen(values[first + k]); });
  }

  struct Dithers {
    Dither<> by_lane[lanes_of<T>];

    /// The lanes' cells have numbers that lie `spacing` apart.
    ROIL_INLINE Dithers(std::uint32_t cell, int spacing, std::uint32_t step) {
      for (int k = 0; k < lanes_of<T>; ++k) by_lane[k] = Dither<>::of(cell + k * spacing, step);
    }
  };

  /// `which` is the value's place among those of a cell.
  ROIL_INLINE void set(T wide, const Dithers& dithers, int which, int first = 0) {
    for (int k = 0; k < lanes_of<T>; ++k)
      values[first + k] = encode<Stored>(lane(wide, k), dithers.by_lane[k].of_value(which));
  }

  /// If `wanted`, each value takes that of the one `By` places on, which is 1 or -1, in a ring.
  template <int By>
  ROIL_INLINE void turn_if(bool wanted) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(Stored) == 2 && Count == 4) {
      const auto [low, high] = bits_as<uint2>(*this);
      const unsigned bytes = !wanted ? 0x3210 : By > 0 ? 0x5432 : 0x1076;
      *this = bits_as<Pack>(uint2{__byte_perm(low, high, bytes), __byte_perm(high, low, bytes)});
      return;
    }
#endif
    if (!wanted) return;
    const Pack from = *this;
    for (int k = 0; k < Count; ++k) values[k] = from.values[(k + By + Count) % Count];
  }
};

/// Stores what nothing reads before the next step, and a GPU's cache need not keep.
template <class Values, class Stored>
ROIL_INLINE void store_once(const Values& pack, Stored* first) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(pack) == sizeof(uint2)) {
    __stcs(reinterpret_cast<uint2*>(first), bits_as<uint2>(pack));
  } else
#endif
    pack.store(first);
}

}  // namespace roil::lbm
