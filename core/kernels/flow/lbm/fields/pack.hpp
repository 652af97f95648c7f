#pragma once

// The vector loads and stores of a sweep.

#include "roil/flow/lbm/fields/storage.hpp"

namespace roil::lbm {

/// One stored value of each of `Count` cells, moved by a single aligned load or store. `widened`
/// and `set` convert one T's worth of the cells, from `first` on.
template <class T, class Stored, int Count = lane_count<T>>
struct alignas(Count * sizeof(Stored)) Pack {
  Stored values[Count];

  ROIL_INLINE static Pack load(const Stored* first) {
    return *reinterpret_cast<const Pack*>(first);
  }
  ROIL_INLINE void store(Stored* first) const { *reinterpret_cast<Pack*>(first) = *this; }

  ROIL_INLINE T widened(int first = 0) const {
    return from_lanes<T>([&](int k) { return widen(values[first + k]); });
  }

  struct Dithers {
    Dither<> of_lane[lane_count<T>];

    /// The lanes' cells have indices that lie `spacing` apart.
    ROIL_INLINE Dithers(std::uint32_t cell, int spacing, std::uint32_t step) {
      for (int k = 0; k < lane_count<T>; ++k) of_lane[k] = Dither<>::of(cell + k * spacing, step);
    }
  };

  /// `value_index` says which of a cell's values this pack holds.
  ROIL_INLINE void set(T wide, const Dithers& dithers, int value_index, int first = 0) {
    for (int k = 0; k < lane_count<T>; ++k)
      values[first + k] = encode<Stored>(lane(wide, k), dithers.of_lane[k].of_value(value_index));
  }

  /// If `wanted`, value k takes that of k + By, cyclically. `By` is 1 or -1.
  template <int By>
  ROIL_INLINE void rotate_if(bool wanted) {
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

/// Stores a pack that nothing reads before the next step, which a GPU's cache therefore need not
/// keep.
template <class Values, class Stored>
ROIL_INLINE void store_streaming(const Values& pack, Stored* first) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(pack) == sizeof(uint2)) {
    __stcs(reinterpret_cast<uint2*>(first), bits_as<uint2>(pack));
  } else
#endif
    pack.store(first);
}

}  // namespace roil::lbm
