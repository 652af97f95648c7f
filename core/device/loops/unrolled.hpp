#pragma once

#include <utility>

#include "roil/device/portable.hpp"

/// Goes after a lambda's parameters, and has it inlined like a ROIL_INLINE function.
#define ROIL_INLINED __attribute__((always_inline))

namespace roil {

template <int Value>
using Constant = std::integral_constant<int, Value>;

template <class Work, int... Index>
ROIL_INLINE void call_with_each(Work& work, std::integer_sequence<int, Index...> /*indices*/) {
  (work(Constant<Index>{}), ...);
}

/// Calls `work` with each index below `Count`, as a constant.
template <int Count, class Work>
ROIL_INLINE void unrolled(Work work) {
  call_with_each(work, std::make_integer_sequence<int, Count>{});
}

}  // namespace roil
