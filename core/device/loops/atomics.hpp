#pragma once

#include <cstdint>

#include "roil/device/portable.hpp"

namespace roil {

/// Returns the target's old value.
template <class T>
ROIL_INLINE T atomic_add(T* target, T value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(target, value);
#else
  T before;
#pragma omp atomic capture
  {
    before = *target;
    *target += value;
  }
  return before;
#endif
}

/// For int, unsigned and unsigned long long. A call that changes nothing costs only a read.
template <class T>
ROIL_INLINE void atomic_max(T* target, T value) {
#ifdef __CUDA_ARCH__
  if (value > *target) atomicMax(target, value);
#else
  T seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (value > seen && !__atomic_compare_exchange_n(target, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

ROIL_INLINE void atomic_or(unsigned* target, unsigned bits) {
#ifdef __CUDA_ARCH__
  atomicOr(target, bits);
#else
  __atomic_fetch_or(target, bits, __ATOMIC_RELAXED);
#endif
}

/// An atomic maximum over many threads, with the index that came with the largest value. All bytes
/// zero means that no value was offered.
class AtomicArgMax {
 public:
  /// `value` must not be negative. NaN counts as larger than any number.
  ROIL_HD void offer(float value, int index) {
    std::uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
#if __CUDA_ARCH__ >= 800
    if (bits != __reduce_max_sync(__activemask(), bits)) return;
#endif
    atomic_max(&packed_,
               static_cast<unsigned long long>(bits) << 32 | static_cast<unsigned>(index));
  }

  ROIL_HD float value() const {
    const auto bits = static_cast<std::uint32_t>(packed_ >> 32);
    float value;
    __builtin_memcpy(&value, &bits, sizeof bits);
    return value;
  }

  ROIL_HD int index() const { return static_cast<int>(packed_ & 0xffffffff); }

 private:
  unsigned long long packed_ = 0;
};

}  // namespace roil
