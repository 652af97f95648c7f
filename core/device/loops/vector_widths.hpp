#pragma once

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
