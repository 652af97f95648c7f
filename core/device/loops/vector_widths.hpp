#pragma once

// The CPU's vector instructions, through the vector types of GCC and Clang.

#include "roil/device/portable.hpp"

// Function multiversioning: GCC compiles a marked function for several instruction sets, and the
// loader picks the best one for this CPU.
#if defined(__x86_64__) && !defined(__clang__)
#define ROIL_FOR_AVX2_TOO __attribute__((target_clones("arch=x86-64-v3", "default")))
#define ROIL_FOR_EACH_VECTOR_WIDTH \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
// A function marked so may be called only if ROIL_HAS_AVX512().
#define ROIL_FOR_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma")))
#define ROIL_HAS_AVX512() (__builtin_cpu_supports("avx512bw") != 0)
#else
#define ROIL_FOR_AVX512
#define ROIL_HAS_AVX512() false
#define ROIL_FOR_AVX2_TOO
#define ROIL_FOR_EACH_VECTOR_WIDTH
#endif

namespace roil {

template <class Element, int Count>
struct VectorOf {
  // GCC drops the attribute from an alias of a dependent type.
  // NOLINTNEXTLINE(modernize-use-using)
  typedef Element Type __attribute__((vector_size(Count * sizeof(Element))));
};

/// The vector of the lanes named. Those of `b` are numbered after those of `a`.
template <int... Lane, class Vector>
ROIL_INLINE auto shuffle(Vector a, Vector b) {
#if __has_builtin(__builtin_shufflevector)
  return __builtin_shufflevector(a, b, Lane...);
#else
  // For GCC 11, which moves the lanes one by one.
  constexpr int count = sizeof a / sizeof a[0];
  return typename VectorOf<decltype(+a[0]), sizeof...(Lane)>::Type{
      (Lane < count ? a : b)[Lane % count]...};
#endif
}

// These two need no alignment.

template <int Count, class Element>
ROIL_INLINE typename VectorOf<Element, Count>::Type load_vector(const Element* first) {
  typename VectorOf<Element, Count>::Type loaded;
  __builtin_memcpy(&loaded, first, sizeof loaded);
  return loaded;
}

template <class Vector>
ROIL_INLINE void store_vector(Vector values, void* first) {
  __builtin_memcpy(first, &values, sizeof values);
}

}  // namespace roil
