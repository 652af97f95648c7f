#pragma once

// `Pack` for the vector types of GCC and Clang.

#include "roil/device/loops/vector_widths.hpp"
#include "roil/flow/lbm/fields/pack.hpp"

namespace roil::lbm {

template <class T>
concept CpuVector = !std::is_class_v<T> && !std::is_floating_point_v<T>;

/// A pack that stays in a vector register. The general `Pack` would be copied in halves and then
/// read whole, which defeats a CPU's store forwarding.
template <CpuVector T, class Stored, int Count>
struct Pack<T, Stored, Count> {
  static constexpr bool is_half = std::is_same_v<Stored, Half>;
  using Element = std::conditional_t<is_half, std::uint16_t, Stored>;
  using Values = typename VectorOf<Element, Count>::Type;
  using Words = typename VectorOf<std::uint32_t, Count>::Type;

  Values values;

  ROIL_INLINE static Pack load(const Stored* first) {
    return {load_vector<Count>(reinterpret_cast<const Element*>(first))};
  }
  ROIL_INLINE void store(Stored* first) const { store_vector(values, first); }

  ROIL_INLINE T widened(int /*first*/ = 0) const {
    if constexpr (is_half) {
      return Half::to_float<T>(__builtin_convertvector(values, Words));
    } else {
      return values;
    }
  }

  struct Dithers : Dither<Words> {
    ROIL_INLINE Dithers(std::uint32_t cell, int spacing, std::uint32_t step)
        : Dither<Words>(Dither<Words>::of(cell + static_cast<std::uint32_t>(spacing) *
                                                     from_lanes<Words>([](int k) { return k; }),
                                          step)) {}
  };

  ROIL_INLINE void set(T wide, const Dithers& dithers, int value_index, int /*first*/ = 0) {
    if constexpr (is_half) {
      values = __builtin_convertvector(
          Half::from_float(add_dither(wide, dithers.of_value(value_index))), Values);
    } else {
      values = wide;
    }
  }

  template <int By>
  ROIL_INLINE void rotate_if(bool wanted) {
    if (wanted) values = rotate_lanes<By>(values, std::make_integer_sequence<int, Count>{});
  }
};

}  // namespace roil::lbm
