#pragma once

#include "roil/device/launch.hpp"
#include "roil/device/portable.hpp"

#ifdef __CUDACC__
#include <cub/block/block_reduce.cuh>
#endif

namespace roil {

/// The threads of a kernel that runs as one block, and so can go through several small phases for
/// the price of one launch. On the CPU it is a single thread.
struct Block {
  static constexpr int gpu_threads = 128;

#ifdef __CUDA_ARCH__
  ROIL_INLINE static constexpr int size() { return gpu_threads; }
  ROIL_INLINE static int thread() { return threadIdx.x; }
  ROIL_INLINE static void sync() { __syncthreads(); }
  ROIL_INLINE static bool any(bool yes) { return __syncthreads_or(yes) != 0; }
  template <class T, class Combine>
  ROIL_INLINE static T reduce(T value, Combine combine) {
    using Reduction = cub::BlockReduce<T, gpu_threads>;
    __shared__ typename Reduction::TempStorage storage;
    __shared__ T result;
    value = Reduction(storage).Reduce(value, combine);
    if (threadIdx.x == 0) result = value;
    __syncthreads();
    value = result;
    __syncthreads();
    return value;
  }
#else
  ROIL_INLINE static constexpr int size() { return 1; }
  ROIL_INLINE static int thread() { return 0; }
  /// Waits for all threads, and makes their writes visible to one another.
  ROIL_INLINE static void sync() {}
  /// Like `sync`, and tells each thread whether any has said yes.
  ROIL_INLINE static bool any(bool yes) { return yes; }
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
};

#ifdef __CUDACC__
template <class Body>
__global__ void __launch_bounds__(Block::gpu_threads)
    block_kernel(const __grid_constant__ Body body) {
  body();
}
#endif

/// Has each thread of one Block call `body()`.
template <class Body>
void run_block(Stream& stream, const char* name, const Body& body) {
  detail::Launch launch(stream, name);
  if (stream.on_gpu()) {
#ifdef __CUDACC__
    block_kernel<<<1, Block::gpu_threads, 0, launch.stream()>>>(body);
#endif
  } else {
    body();
  }
  launch.finish();
}

}  // namespace roil
