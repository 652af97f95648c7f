#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "roil/device/launch.hpp"
#include "roil/device/portable.hpp"

namespace roil {

/// The threads that share an item of work which is too large for a Team, or which has several
/// phases: a thread block on the GPU, a single thread on the CPU. All of them call its functions
/// together.
struct Block {
  /// Every card that Roil supports allows this many.
  static constexpr int max_size = 1024;
  /// The most scratch memory that a launch may ask for.
  static constexpr int max_scratch_bytes = 44 << 10;

#ifdef __CUDA_ARCH__
  ROIL_INLINE static int size() { return blockDim.x; }
  ROIL_INLINE static int thread() { return threadIdx.x; }
  ROIL_INLINE static void sync() { __syncthreads(); }
  ROIL_INLINE static bool any(bool yes) { return __syncthreads_or(yes) != 0; }
  ROIL_INLINE static void* scratch() {
    extern __shared__ double block_scratch[];
    return block_scratch;
  }

  template <class T, class Combine>
  ROIL_INLINE static T reduce(T value, Combine combine) {
    value = over_lanes(32, value, combine);
    sync();
    const int warps = size() / 32;
    if (warps == 1) return value;
    __shared__ T of_warp[max_size / 32];
    if (thread() % 32 == 0) of_warp[thread() / 32] = value;
    sync();
    return over_lanes(warps, of_warp[thread() & (warps - 1)], combine);
  }

  /// Combines each run of `count` lanes, a power of two. They all do so in the same order.
  template <class T, class Combine>
  ROIL_INLINE static T over_lanes(int count, T value, Combine combine) {
    for (int bits = 1; bits < count; bits *= 2) {
      int words[sizeof(T) / sizeof(int)];
      memcpy(words, &value, sizeof words);
      for (int& word : words) word = __shfl_xor_sync(~0U, word, bits);
      T other;
      memcpy(&other, words, sizeof words);
      const bool is_upper = (thread() & bits) != 0;
      value = combine(is_upper ? other : value, is_upper ? value : other);
    }
    return value;
  }
#else
  ROIL_INLINE static constexpr int size() { return 1; }
  ROIL_INLINE static int thread() { return 0; }
  /// Waits for all threads, and makes their writes visible to one another.
  ROIL_INLINE static void sync() {}
  /// Like `sync`, and tells each thread whether any has said yes.
  ROIL_INLINE static bool any(bool yes) { return yes; }
  /// The shared memory that the launch has asked for. The CPU has none.
  ROIL_INLINE static void* scratch() { return nullptr; }
  /// Like `sync`, and gives each thread the combination of all values, made in a fixed order.
  template <class T, class Combine>
  ROIL_INLINE static T reduce(T value, Combine /*combine*/) {
    return value;
  }
#endif

  ROIL_INLINE static bool is_first() { return thread() == 0; }

  template <class T>
  ROIL_INLINE static T sum(T value) {
    return reduce(value, [](const T& a, const T& b) { return a + b; });
  }

  /// Shares out the calls `work(index)`. An index always goes to the same thread.
  template <class Work>
  ROIL_INLINE static void for_each(int count, Work work) {
    for (int index = thread(); index < count; index += size()) work(index);
  }
};

#ifdef __CUDACC__
template <int MostThreads, class Body>
__global__ void __launch_bounds__(MostThreads)
    block_kernel(int first, const __grid_constant__ Body body) {
  body(first + blockIdx.x);
}
#endif

/// Has a Block call `body(item)` for each item from `first` to before `last`. On the GPU it has
/// `threads` threads, rounded up to a power of two from 32 to `MostThreads`. A lower limit leaves
/// each thread more registers.
template <int MostThreads = Block::max_size, class Body>
void for_each_block(Stream& stream, const char* name, int first, int last,
                    [[maybe_unused]] int threads, [[maybe_unused]] int scratch_bytes,
                    const Body& body) {
  if (first == last) return;
  detail::Launch launch(stream, name);
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    const unsigned size = std::bit_ceil<unsigned>(std::clamp(threads, 32, MostThreads));
    block_kernel<MostThreads><<<last - first, size, scratch_bytes, launch.stream()>>>(first, body);
#endif
  } else {
#pragma omp parallel for schedule(dynamic) if (last - first > 1)
    for (int item = first; item < last; ++item) body(item);
  }
  launch.finish();
}

/// The threads of `run_block`.
constexpr int lone_block_threads = 128;

/// Has one Block call `body(0)`.
template <class Body>
void run_block(Stream& stream, const char* name, const Body& body) {
  for_each_block<lone_block_threads>(stream, name, 0, 1, lone_block_threads, 0, body);
}

}  // namespace roil
